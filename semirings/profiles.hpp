#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <trellis/messages.hpp>
#include <trellis/semirings/detail/backward_kernel.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

// How sure the answer is at each step. All of these throw ImpossibleSequence.
namespace trellis {

/// The score of the best path through each state at each step.
struct MaxMarginals {
  double best;             ///< The Viterbi score.
  Table<double> relative;  ///< Less that score, so that it keeps its digits. Time by state.

  double operator()(std::size_t step, std::size_t state) const {
    return best + relative(step, state);
  }
};

template <Isa isa = fastest_isa, Chain C>
MaxMarginals max_marginals(const C& chain) {
  auto before = forward<isa>(MaxPlus<>{}, chain);
  const auto after = backward<isa>(MaxPlus<>{}, chain);
  MaxMarginals found{0, std::move(before.relative)};
  for (std::size_t step = 0; step < chain.length(); ++step) {
    const auto row = found.relative.row(step);
    for (std::size_t state = 0; state < row.size(); ++state)
      row[state] += after.relative(step, state);
    const double peak = std::ranges::max(row);
    require_possible<isa>(chain, peak);
    for (double& score : row) score -= peak;
    if (step == 0) found.best = before.scale[0] + after.scale[0] + peak;
  }
  return found;
}

namespace detail {

template <class Probabilities>
double entropy_of(const Probabilities& probabilities) {
  double nats = 0;
  for (const double probability : probabilities) {
    if (probability > 0 && probability < 1) nats -= probability * std::log(probability);
  }
  return nats;
}

}  // namespace detail

/// Entry t is H(state at t | all observations), in nats.
template <Isa isa = fastest_isa, Chain C>
std::vector<double> entropy_by_position(const C& chain) {
  const auto probabilities = posterior<isa>(chain);
  std::vector<double> nats(chain.length());
  for (std::size_t step = 0; step < nats.size(); ++step) {
    nats[step] = detail::entropy_of(probabilities.row(step));
  }
  return nats;
}

/// Entry t is H(state at t | state at t - 1, all observations). They add up to `entropy(chain)`.
template <Isa isa = fastest_isa, Chain C>
std::vector<double> conditional_entropy_by_position(const C& chain) {
  const auto probabilities = posterior<isa>(chain);
  const auto source = detail::source_of<double>(chain);
  detail::BackwardKernel kernel(source, forward<isa>(SumProduct<>{}, chain).relative);
  std::vector<double> nats{detail::entropy_of(probabilities.row(0))};
  std::vector<double> shares;
  for (std::size_t step = 1; step < chain.length(); ++step) {
    kernel.load(step - 1);
    double pair = detail::entropy_of(probabilities.row(step));
    for (std::size_t to = 0; to < chain.states(step); ++to) {
      if (probabilities(step, to) == 0) continue;
      shares.resize(kernel.arcs().into(to).size());
      kernel.probabilities(to, shares);
      pair += probabilities(step, to) * detail::entropy_of(shares);
    }
    nats.push_back(max(pair - detail::entropy_of(probabilities.row(step - 1)), 0.0));
  }
  return nats;
}

}  // namespace trellis
