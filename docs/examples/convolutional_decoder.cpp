// Viterbi, BCJR and list decoding of a convolutional code.
// Prints: 4 errors: Viterbi 1011001110001011, BCJR 1011001110001011
// Prints: 6 errors: Viterbi is wrong, and the list gives 1011001110001011
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <range/v3/view/take.hpp>
#include <trellis/semirings/paths.hpp>
#include <trellis/semirings/queries.hpp>

#include "convolutional_code.hpp"

using namespace convolutional;

namespace {

Block send(const Bits& message, std::initializer_list<std::size_t> flipped) {
  Bits bits = encode(message);
  for (const std::size_t place : flipped) bits[place] ^= 1;
  return received(bits, std::log(0.9 / 0.1));
}

/// BCJR: the likelier value of each bit on its own. The upper half of the states end in a 1.
Bits likeliest_bits(const Block& block) {
  const trellis::Table<double> states = trellis::posterior(block);
  Bits bits;
  for (std::size_t step = 0; step + memory < block.length(); ++step) {
    const auto ones = states.row(step).last(registers / 2);
    bits.push_back(std::accumulate(ones.begin(), ones.end(), 0.0) > 0.5 ? 1 : 0);
  }
  return bits;
}

/// Stands for an outer code, such as a CRC.
int checksum(const Bits& message) {
  return std::accumulate(message.begin(), message.end(), 0,
                         [](int sum, int bit) { return ((2 * sum) + bit) % 251; });
}

}  // namespace

int main() {
  const Bits message{1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 1, 0, 1, 1};

  const Block noisy = send(message, {3, 10, 11, 30});
  fmt::print("4 errors: Viterbi {}, BCJR {}\n",
             fmt::join(message_of(trellis::viterbi(noisy).states), ""),
             fmt::join(likeliest_bits(noisy), ""));

  // List decoding: take the codewords from the likeliest down, until one has the right checksum.
  const Block worse = send(message, {10, 11, 12, 14, 15, 16});
  const bool right = message_of(trellis::viterbi(worse).states) == message;
  int rank = 0;
  for (const trellis::RankedPath& path : trellis::paths(worse) | ranges::views::take(32)) {
    ++rank;
    if (checksum(message_of(path.states)) != checksum(message)) continue;
    fmt::print("6 errors: Viterbi is {}, and the list gives {} at rank {}\n",
               right ? "right" : "wrong", fmt::join(message_of(path.states), ""), rank);
    break;
  }
}
