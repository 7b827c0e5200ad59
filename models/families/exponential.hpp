#pragma once

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct ExponentialParameters {
  std::vector<double> rate;
};

class Exponential : public detail::Parametrised<ExponentialParameters> {
 public:
  static constexpr std::string_view name = "exponential";
  static constexpr Isa isa = Isa::dispatched;

  explicit Exponential(std::vector<double> rate) : Parametrised({std::move(rate)}) {
    detail::check_parameter("rate", parameters_.rate, states(), detail::Domain::positive);
    for (const double each : parameters_.rate) log_rate_.push_back(std::log(each));
  }
  Exponential(std::initializer_list<double> rate) : Exponential(std::vector<double>(rate)) {}

  std::size_t states() const { return parameters_.rate.size(); }
  static std::string_view fault(double x) {
    return x >= 0 ? "" : "is negative; the exponential family needs 0 or more";
  }

  template <Number N>
  N log_density(std::size_t state, N x) const {
    return log_rate_[state] - (parameters_.rate[state] * x);
  }

  double sample(std::size_t state, Random& random) const {
    return -std::log(draw_uniform(random)) / parameters_.rate[state];
  }
  double expected_value(std::size_t state) const { return 1 / parameters_.rate[state]; }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    return detail::gamma_cdf(1, x * parameters_.rate[state], tail);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return {.moments = weighted_moments(series, weights)};
  }
  Exponential fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    if (!rules.updates("rate")) return *this;
    std::vector<double> rate = parameters_.rate;
    // The spread is the mean, and true means often differ by more than the usual floor allows.
    const double least = rules.floor() * rules.relative_floor;
    for (const std::size_t state : statistics.visited()) {
      rate[state] = 1 / rules.held(state, statistics.moments[state].mean[0], least);
    }
    return Exponential(std::move(rate));
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"rate"});
  }

 private:
  std::vector<double> log_rate_;
};

}  // namespace trellis
