// Labelled features in CRFsuite's format.
#include <trellis/models/crf/data_file.hpp>

#include "fuzz.hpp"

namespace trellis::fuzz {

void try_input(std::string_view bytes) {
  for (const auto labels : {CrfLabels::ignored, CrfLabels::required, CrfLabels::partial}) {
    is_accepted([&] {
      const CrfDataFile file(bytes, "data", labels);
      for (std::size_t sequence = 0; sequence < file.data().sequences().size(); ++sequence) {
        check(file.line(sequence) >= 1 && file.line(sequence) <= bytes.size());
      }
    });
  }
}

}  // namespace trellis::fuzz
