#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <trellis/errors.hpp>
#include <trellis/path.hpp>
#include <trellis/semirings/features.hpp>
#include <trellis/semirings/k_best.hpp>
#include <trellis/semirings/polynomial.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/semirings/second_order.hpp>
#include <trellis/table.hpp>
#include <trellis/total.hpp>
#include <utility>
#include <vector>

// Questions about counts along a path: switches, visits, or any other feature. Those about the
// posterior throw ImpossibleSequence if the chain has no path.
namespace trellis {
namespace detail {

/// Each coefficient's share of their sum, and nothing if all are zero. Throws InvalidInput if the
/// exponents are too large to differ by 1.
inline std::vector<double> shares_of(std::span<const Scaled<>> coefficients) {
  const auto largest = std::ranges::max_element(coefficients, {}, &Scaled<>::exponent);
  if (!coefficients.empty() && abs(or_zero(largest->exponent)) > 0x1p53) {
    throw InvalidInput("the log-likelihood is {:g}; a distribution needs it within 6e15 of zero",
                       log(*largest));
  }
  std::vector<double> shares(coefficients.size());
  if (!normalise(coefficients, std::span(shares))) shares.clear();
  return shares;
}

inline void check_state(std::size_t state, std::size_t states) {
  if (state < states) return;
  throw InvalidInput("there is no state {}; the states are from 0 to {}", state, states - 1);
}

}  // namespace detail

/// The posterior variance of a feature, such as `Switches{}` or `Visits{state}`.
template <Isa isa = fastest_isa, Chain C>
double count_variance(const C& chain, AnyFeature feature) {
  const auto value = total<isa>(SecondOrder{std::move(feature)}, chain);
  require_possible<isa>(chain, log(value.weight));
  return value.covariance;
}

/// The posterior covariance matrix of several features, from one sweep.
template <Isa isa = native_isa, Chain C, ScalarFeature... Each>
  requires(sizeof...(Each) > 0)
Table<double> count_covariance(const C& chain, Each... features) {
  const auto value = total<isa>(SecondOrder{Features<Each...>(std::move(features)...)}, chain);
  require_possible(chain, log(value.weight));
  Table<double> table(sizeof...(Each), sizeof...(Each));
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::ranges::copy(value.covariance[row], table.row(row).begin());
  }
  return table;
}

/// Entry m is the posterior probability that the feature adds up to m, as far as the highest count
/// of a feasible path. Entry `most`, if that is reached, is for `most` or more. O(T K^2 most) time.
template <Chain C>
std::vector<double> count_distribution(const C& chain, AnyFeature feature, std::size_t most) {
  auto shares = detail::shares_of(
      total<Isa::scalar>(Polynomial{most, SumProduct<>{}, std::move(feature)}, chain));
  if (shares.empty()) require_possible(chain, -infinity<double>);
  return shares;
}

/// `count_distribution` for the number of switches, by default in full.
template <Chain C>
std::vector<double> switch_distribution(const C& chain, std::size_t most = SIZE_MAX) {
  return count_distribution(chain, Switches{}, most);
}

/// `count_distribution` for the number of steps in one state, by default in full.
template <Chain C>
std::vector<double> visit_distribution(const C& chain, std::size_t state,
                                       std::size_t most = SIZE_MAX) {
  detail::check_state(state, most_states(chain));
  return count_distribution(chain, Visits{state}, most);
}

/// The best path with exactly that many runs of one state: an empty Path if there is none.
/// O(T K^2 segments) time.
template <Chain C>
Path best_path_with_segments(const C& chain, std::size_t segments) {
  if (segments == 0) throw InvalidInput("there are 0 segments; a path has at least one");
  if (segments > chain.length()) return {};
  const auto by_switches = total<Isa::scalar>(Polynomial{segments, KBest<>{1}}, chain);
  if (by_switches.size() < segments || by_switches[segments - 1].empty()) return {};
  const auto& best = by_switches[segments - 1].front();
  return {best.trail.states(), best.score};
}

}  // namespace trellis
