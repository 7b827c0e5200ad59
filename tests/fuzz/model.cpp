// Model files of both kinds. One that is accepted must be written in a form that reads back.
#include <trellis/models/crf/model_file.hpp>
#include <trellis/models/model_file.hpp>

#include "fuzz.hpp"

namespace trellis::fuzz {

void try_input(std::string_view bytes) {
  std::string text;
  if (is_accepted([&] { text = format_model(parse_model_file(bytes, "model")); })) {
    check(format_model(parse_model_file(text, "model")) == text);
  }
  if (is_accepted([&] { text = format_crf(parse_crf(bytes)); })) {
    check(format_crf(parse_crf(text)) == text);
  }
}

}  // namespace trellis::fuzz
