#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// One allowed move and its log-weight.
struct Transition {
  std::size_t from;
  std::size_t to;
  double log_weight;
};

/// Pairwise log-weights in memory that follows the number of allowed moves. Any other move is
/// forbidden.
class SparseTransitions {
 public:
  /// The moves may come in any order. Throws InvalidInput if one is there twice, has a state out
  /// of range, or has NaN or plus infinity.
  SparseTransitions(std::size_t states, std::vector<Transition> moves)
      : sources_(states), targets_(states), moves_(std::move(moves)) {
    arrange();
  }

  /// The entries that are not minus infinity. The table is from by to, and need not be square.
  template <std::floating_point Real>
  SparseTransitions(const Table<Real>& pairwise)
      : sources_(pairwise.rows()), targets_(pairwise.columns()) {
    for (std::size_t from = 0; from < sources_; ++from) {
      for (std::size_t to = 0; to < targets_; ++to) {
        if (pairwise(from, to) != -infinity<Real>) moves_.push_back({from, to, pairwise(from, to)});
      }
    }
    arrange();
  }

  /// The moves that go at most `below` states down or `above` states up, weighted by
  /// `log_weight(from, to)`.
  template <std::invocable<std::size_t, std::size_t> LogWeight>
  static SparseTransitions banded(std::size_t states, std::size_t below, std::size_t above,
                                  LogWeight log_weight) {
    check_count(states);
    std::vector<Transition> moves;
    for (std::size_t from = 0; from < states; ++from) {
      const std::size_t last = from + std::min(above, states - 1 - from);
      for (std::size_t to = from - std::min(below, from); to <= last; ++to) {
        moves.push_back({from, to, static_cast<double>(log_weight(from, to))});
      }
    }
    return {states, std::move(moves)};
  }

  /// The numbers of states moved from and to.
  std::size_t sources() const { return sources_; }
  std::size_t targets() const { return targets_; }

  /// In order of `from`, and then of `to`.
  std::span<const Transition> moves() const { return moves_; }

  /// Minus infinity for a forbidden move. Takes a binary search of one row.
  double operator()(std::size_t from, std::size_t to) const {
    const auto row = moves().subspan(first_[from], first_[from + 1] - first_[from]);
    const auto found = std::ranges::lower_bound(row, to, {}, &Transition::to);
    return found != row.end() && found->to == to ? found->log_weight : -infinity<double>;
  }

 private:
  static void check_count(std::size_t states) {
    if (states == 0 || states > state_limit) {
      throw InvalidInput("the transitions have {} states; they must have between 1 and {}", states,
                         state_limit);
    }
  }

  void check(const Transition& move) const {
    if (move.from >= sources_ || move.to >= targets_) {
      throw InvalidInput("there is a move from state {} to {}, but there are only {} states",
                         move.from, move.to, sources_);
    }
    if (!(move.log_weight < infinity<double>)) {
      throw InvalidInput(
          "the log-weight from state {} to {} is {}; it must be finite or minus infinity",
          move.from, move.to, move.log_weight);
    }
  }

  void arrange() {
    check_count(sources_);
    check_count(targets_);
    const auto ends = [](const Transition& move) { return std::pair(move.from, move.to); };
    if (!std::ranges::is_sorted(moves_, {}, ends)) std::ranges::sort(moves_, {}, ends);
    if (const auto twice = std::ranges::adjacent_find(moves_, {}, ends); twice != moves_.end()) {
      throw InvalidInput("the move from state {} to {} is given twice", twice->from, twice->to);
    }
    first_.assign(sources_ + 1, 0);
    for (const Transition& move : moves_) {
      check(move);
      ++first_[move.from + 1];
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
  }

  std::size_t sources_;
  std::size_t targets_;
  std::vector<Transition> moves_;
  std::vector<std::size_t> first_;  ///< Where the moves out of each state start.
};

}  // namespace trellis
