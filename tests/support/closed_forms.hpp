#pragma once

#include <cmath>
#include <cstddef>
#include <trellis/number.hpp>
#include <trellis/path.hpp>

// Long and hard chains whose answers have closed forms.
namespace trellis::test {

inline double switches_in(const Path& path) {
  double count = 0;
  for (std::size_t step = 1; step < path.states.size(); ++step) {
    count += path.states[step] != path.states[step - 1] ? 1 : 0;
  }
  return count;
}

/// Independent steps, in state 1 with the given odds. The middle step is an outlier: both its
/// states have that log-weight, and so even odds.
struct Independent {
  std::size_t steps;
  double outlier = 0;
  double odds = 3;

  std::size_t length() const { return steps; }
  std::size_t states(std::size_t /*step*/) const { return 2; }
  bool constant_transitions() const { return true; }
  double pairwise(std::size_t, std::size_t, std::size_t) const { return 0; }
  double unary(std::size_t step, std::size_t state) const {
    if (outlier != 0 && step == steps / 2) return outlier;
    return state == 1 ? std::log(odds) : 0;
  }

  double chance() const { return odds / (1 + odds); }

  /// The sum over the steps of a function of the probability of state 1.
  double sum(auto function) const {
    const double outliers = outlier != 0 ? 1 : 0;
    return ((static_cast<double>(steps) - outliers) * function(chance())) +
           (outliers * function(0.5));
  }
  double entropy() const {
    return sum([](double p) { return -(p * std::log(p)) - ((1 - p) * std::log(1 - p)); });
  }
};

/// Left to right. State 0 falls ever further behind, and yet only it may end the chain.
struct LateWinner {
  std::size_t steps;

  std::size_t length() const { return steps; }
  std::size_t states(std::size_t /*step*/) const { return 2; }
  bool constant_transitions() const { return true; }
  double unary(std::size_t /*step*/, std::size_t state) const { return state == 0 ? -0.75 : 0; }
  double pairwise(std::size_t /*step*/, std::size_t from, std::size_t to) const {
    return from > to ? -infinity<double> : 0;
  }
  double final(std::size_t state) const { return state == 0 ? 0 : -infinity<double>; }

  double log_likelihood() const { return -0.75 * static_cast<double>(steps); }
};

/// Left to right with equal weights, so the number of steps in state 0 is uniform on 0 to `steps`.
struct ChangePoint : LateWinner {
  double unary(std::size_t /*step*/, std::size_t /*state*/) const { return 0; }
  bool has_final() const { return false; }
};

}  // namespace trellis::test
