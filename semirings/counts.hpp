#pragma once

#include <concepts>
#include <cstdint>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// How often a path drawn from the posterior starts in each state, makes each move (from by to)
/// and is in each state.
struct ExpectedCounts {
  std::vector<double> initial;
  Table<double> transitions;
  std::vector<double> occupancy;
};

/// Which expected counts a forward-backward pass gathers.
enum class Counts : std::uint8_t { none, per_sequence, pooled };

/// How `ExpectedCounts::transitions` is laid out.
enum class MoveLayout : std::uint8_t {
  square,  ///< From by to.
  by_arc,  ///< One row, in the order of `for_each_arc`. For sparse and constant transitions.
};

/// What one forward-backward pass finds. An impossible sequence has zero rows and zero counts.
template <std::floating_point Real = double>
struct Posteriors {
  /// One for each sequence.
  std::vector<double> log_likelihood;
  /// Row t holds P(state at t | its sequence), with the sequences end to end.
  Table<Real> probabilities;
  /// None, one for each sequence, or one in all.
  std::vector<ExpectedCounts> counts;
};

}  // namespace trellis
