#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <vector>

namespace trellis {

struct Path {
  /// Empty if the sequence is impossible.
  std::vector<State> states;
  /// The sum of the path's log-weights: in an HMM, its probability jointly with the data.
  double log_probability = -infinity<double>;

  bool operator==(const Path&) const = default;
};

struct RankedPath : Path {
  /// The path's share of the weight of all paths.
  double posterior_probability = 0;
};

/// What has steps and states, as a chain does, and so has paths.
template <class C>
concept ChainShaped = requires(const C& chain, std::size_t step) {
  { chain.length() } -> std::convertible_to<std::size_t>;
  { chain.states(step) } -> std::convertible_to<std::size_t>;
};

/// Throws InvalidInput unless `states` has a state of the chain for each step.
template <ChainShaped C>
void check_path(const C& chain, std::span<const State> states) {
  if (states.size() != chain.length()) {
    throw InvalidInput("the path has {} states, but the chain has {} steps", states.size(),
                       chain.length());
  }
  for (std::size_t step = 0; step < states.size(); ++step) {
    if (states[step] >= chain.states(step)) {
      throw InvalidInput("step {} of the path is in state {}, but there are only {} states", step,
                         states[step], chain.states(step));
    }
  }
}

}  // namespace trellis
