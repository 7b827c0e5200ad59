// The CTC loss of the transcript "too", and its best alignments to six frames.
// Prints: loss 1.4434
// Prints: tto-oo 0.199
#include <fmt/format.h>

#include <cmath>
#include <string_view>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "ctc.hpp"

int main() {
  constexpr std::string_view letters = "-to";
  trellis::Table<double> frames{{0.3, 0.6, 0.1}, {0.1, 0.7, 0.2}, {0.1, 0.1, 0.8},
                                {0.4, 0.1, 0.5}, {0.2, 0.1, 0.7}, {0.4, 0.1, 0.5}};
  for (double& entry : frames.entries()) entry = std::log(entry);
  const ctc::Alignment too{frames, {1, 2, 2}};

  fmt::print("loss {:.4f}\n", -trellis::log_likelihood(too));
  for (const trellis::RankedPath& path : trellis::n_best(too, 3)) {
    for (const trellis::State state : path.states) fmt::print("{}", letters[too.label(state)]);
    fmt::print(" {:.3f}\n", path.posterior_probability);
  }
}
