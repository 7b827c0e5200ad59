#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <trellis/models/data/text.hpp>
#include <utility>

namespace trellis::detail {

struct TokenLine {
  std::string_view text;
  std::size_t number;
  bool follows_blank;  ///< Then it starts a sequence, as does the first token of a file.
};

/// Visits the lines that are not blank, in text that has one token on a line and blank lines
/// between sequences. CoNLL's format and CRFsuite's differ only in what a line holds.
template <std::invocable<const TokenLine&> Visit>
void for_each_token_line(std::string_view text, Visit visit) {
  bool follows_blank = false;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (is_blank(line)) {
      follows_blank = true;
    } else {
      visit(TokenLine{line, number, std::exchange(follows_blank, false)});
    }
  }
}

}  // namespace trellis::detail
