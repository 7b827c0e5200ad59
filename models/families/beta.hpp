#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct BetaParameters {
  std::vector<double> alpha;
  std::vector<double> beta;
};

class Beta : public detail::Parametrised<BetaParameters> {
 public:
  static constexpr std::string_view name = "beta";
  static constexpr Isa isa = Isa::dispatched;

  Beta(std::vector<double> alpha, std::vector<double> beta)
      : Parametrised({std::move(alpha), std::move(beta)}) {
    detail::check_parameter("alpha", parameters_.alpha, states(), detail::Domain::positive);
    detail::check_parameter("beta", parameters_.beta, states(), detail::Domain::positive);
    for (std::size_t state = 0; state < states(); ++state) {
      const auto [small, large] = std::minmax(parameters_.alpha[state], parameters_.beta[state]);
      log_constant_.push_back(detail::log_rising(large, small) - detail::log_gamma(small));
    }
  }

  std::size_t states() const { return parameters_.alpha.size(); }
  static std::string_view fault(double x) {
    return x > 0 && x < 1 ? "" : "is not strictly between 0 and 1, as the beta family needs";
  }

  /// log(x) and log(1 - x).
  template <Number N>
  static std::array<N, 2> prepare(N x) {
    return {log(x), log1p(-x)};
  }
  template <Number N>
  N log_density(std::size_t state, const std::array<N, 2>& logs) const {
    return multiply_add(
        logs[0], N(parameters_.alpha[state] - 1),
        multiply_add(logs[1], N(parameters_.beta[state] - 1), N(log_constant_[state])));
  }
  template <Number N>
  N log_density(std::size_t state, N x) const {
    return log_density(state, prepare(x));
  }

  double sample(std::size_t state, Random& random) const {
    const std::array shapes{parameters_.alpha[state], parameters_.beta[state]};
    return std::clamp(draw_dirichlet(random, shapes)[0], std::numeric_limits<double>::min(),
                      std::nextafter(1.0, 0.0));
  }
  double expected_value(std::size_t state) const {
    return parameters_.alpha[state] / (parameters_.alpha[state] + parameters_.beta[state]);
  }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    return detail::beta_cdf(parameters_.alpha[state], parameters_.beta[state], x, tail);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return {.moments = weighted_moments(series, weights, prepare<double>)};
  }
  Beta fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    Parameters next = parameters_;
    for (const std::size_t state : statistics.visited()) {
      const std::vector<double>& mean_logs = statistics.moments[state].mean;
      const double most = std::pow(rules.relative_floor, -2) / std::exp(mean_logs[0]);
      const auto slope = [](double mean_log, double own, double other) {
        return mean_log + std::log1p(other / own) + detail::digamma_minus_log(own + other) -
               detail::digamma_minus_log(own);
      };
      const auto best_beta = [&](double alpha) {
        if (!rules.updates("beta")) return parameters_.beta[state];
        return detail::find_peak([&](double b) { return slope(mean_logs[1], b, alpha); }, 1e-6,
                                 most);
      };
      if (rules.updates("alpha")) {
        next.alpha[state] = detail::find_peak(
            [&](double a) { return slope(mean_logs[0], a, best_beta(a)); }, 1e-6, most);
      }
      next.beta[state] = best_beta(next.alpha[state]);
      if (max(next.alpha[state], next.beta[state]) == most) rules.collapsed.insert(state);
    }
    return {std::move(next.alpha), std::move(next.beta)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"alpha", "beta"});
  }

 private:
  std::vector<double> log_constant_;
};

}  // namespace trellis
