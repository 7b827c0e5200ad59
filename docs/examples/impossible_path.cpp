// Posterior decoding picks each step on its own, so its path may take a forbidden move.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <trellis/semirings/compare.hpp>
#include <trellis/sparse.hpp>

int main() {
  using namespace trellis;
  // Three paths of two steps. Most start in state 0 and most end in state 1, but none does both.
  const SparseTransitions moves(
      3, {{0, 0, std::log(0.4)}, {1, 1, std::log(0.35)}, {2, 1, std::log(0.25)}});
  const auto chain = sparse_chain(2, moves, [](std::size_t, std::size_t) { return 0.0; });

  for (const Decoding& decoder : compare_decoders(chain).decoders) {
    fmt::print("{}: {} has probability {:.2f} and expected accuracy {:.3f}\n", decoder.name,
               decoder.paths[0], decoder.posterior_probability, decoder.expected_accuracy);
  }
  // Prints: viterbi: [0, 0] has probability 0.40 and expected accuracy 0.400
  // Prints: posterior: [0, 1] has probability 0.00 and expected accuracy 0.500
  // Prints: feasible: [1, 1] has probability 0.35 and expected accuracy 0.475
}
