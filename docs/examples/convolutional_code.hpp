// The rate-1/2, constraint-length-7 convolutional code with generators 171 and 133 (octal).
#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <trellis/chain.hpp>
#include <vector>

namespace convolutional {

using Bits = std::vector<int>;

/// A state is the shift register: the last seven bits of the message, with the newest on top.
inline constexpr std::size_t memory = 6;
inline constexpr std::size_t registers = 2U << memory;

inline std::size_t shift_in(std::size_t state, std::size_t bit) {
  return (bit << memory) | (state >> 1U);
}
inline int newest_bit(std::size_t state) { return static_cast<int>(state >> memory); }

/// The first or the second of the two bits sent in a state.
inline int sent_bit(std::size_t state, std::size_t which) {
  return std::popcount(state & (which == 0 ? 0171U : 0133U)) % 2;
}

/// Two bits for each of the message's, and for each of the six zeros that end a block.
inline Bits encode(Bits message) {
  message.resize(message.size() + memory);
  Bits sent;
  std::size_t state = 0;
  for (const int bit : message) {
    state = shift_in(state, bit);
    sent.insert(sent.end(), {sent_bit(state, 0), sent_bit(state, 1)});
  }
  return sent;
}

inline Bits message_of(std::span<const trellis::State> path) {
  Bits message;
  for (const auto state : path.first(path.size() - memory)) message.push_back(newest_bit(state));
  return message;
}

/// A received block as a chain, whose paths are the codewords.
struct Block {
  /// For each bit, log P(what was received | 1) - log P(what was received | 0).
  std::vector<double> evidence;

  std::size_t length() const { return evidence.size() / 2; }
  static std::size_t states(std::size_t /*step*/) { return registers; }
  static bool constant_transitions() { return true; }

  double unary(std::size_t step, std::size_t state) const {
    return (sent_bit(state, 0) * evidence[2 * step]) +
           (sent_bit(state, 1) * evidence[(2 * step) + 1]);
  }

  static double pairwise(std::size_t /*step*/, std::size_t from, std::size_t to) {
    return only_if(to == shift_in(from, newest_bit(to)));
  }
  static void for_each_arc(std::size_t /*step*/, auto visit) {
    for (std::size_t from = 0; from < registers; ++from) {
      for (const std::size_t bit : {0, 1}) visit(from, shift_in(from, bit), 0.0);
    }
  }

  /// The register starts empty, and the last six bits to enter it are zeros.
  static double initial(std::size_t state) { return pairwise(0, 0, state); }
  static double final(std::size_t state) { return only_if(state <= 1); }

  static double only_if(bool allowed) { return allowed ? 0 : -trellis::infinity<double>; }
};
static_assert(trellis::Chain<Block>);

/// What bits say if each may have been flipped. `confidence` is log((1 - p) / p) for a chance p.
inline Block received(const Bits& bits, double confidence) {
  Block block;
  for (const int bit : bits) block.evidence.push_back(bit == 1 ? confidence : -confidence);
  return block;
}

}  // namespace convolutional
