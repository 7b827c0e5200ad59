#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <trellis/chain.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// The most moves that an automaton, or the histories of a higher-order chain, may have.
inline constexpr std::size_t expansion_limit = 10'000'000;

namespace detail {

/// A deterministic machine that reads the states of a path, and remembers something of them.
struct Machine {
  struct Move {
    State symbol;
    State target;
    double log_weight;
  };

  State start = 0;
  std::vector<Move> moves;            ///< By the memory moved from, and then by symbol.
  std::vector<std::size_t> first{0};  ///< Where each memory's moves start, and where they end.
  std::vector<bool> accepting;

  /// Ends the moves out of one memory.
  void close_memory(bool accepts) {
    first.push_back(moves.size());
    accepting.push_back(accepts);
  }

  /// Null if the machine rejects the symbol.
  const Move* find(State memory, std::size_t symbol) const {
    const std::span<const Move> row(moves.data() + first[memory], moves.data() + first[memory + 1]);
    if (symbol < row.size() && row[symbol].symbol == symbol) return &row[symbol];
    const auto found = std::ranges::lower_bound(row, symbol, {}, &Move::symbol);
    return found != row.end() && found->symbol == symbol ? &*found : nullptr;
  }
};

/// The pairs (state, memory after reading it) that can occur, numbered in that order. Every state
/// has at least one, so a pair's number is never below its state.
struct Expansion {
  Machine machine;  ///< With pairs as the targets of its moves.
  std::vector<std::pair<State, State>> pairs;
  std::vector<std::size_t> first;  ///< Where each state's pairs start, and where they end.

  Expansion(Machine given, std::size_t states) : machine(std::move(given)), first(states + 1) {
    const auto dead = static_cast<State>(machine.accepting.size());
    machine.close_memory(false);
    std::vector<bool> read(states);
    for (const auto& move : machine.moves) {
      pairs.emplace_back(move.symbol, move.target);
      read[move.symbol] = true;
    }
    for (State state = 0; state < states; ++state) {
      if (!read[state]) pairs.emplace_back(state, dead);
    }
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    pairs.shrink_to_fit();
    for (const auto& pair : pairs) ++first[pair.first + 1];
    std::partial_sum(first.begin(), first.end(), first.begin());
    for (auto& move : machine.moves) {
      const auto found = std::ranges::lower_bound(pairs, std::pair(move.symbol, move.target));
      move.target = static_cast<State>(found - pairs.begin());
    }
  }
};

}  // namespace detail
}  // namespace trellis
