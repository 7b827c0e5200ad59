#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>
#include <trellis/models/families/location_scale.hpp>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct LogisticParameters {
  std::vector<double> location;
  std::vector<double> scale;
};

class Logistic : public detail::Parametrised<LogisticParameters> {
 public:
  static constexpr std::string_view name = "logistic";
  static constexpr Isa isa = Isa::dispatched;

  Logistic(std::vector<double> location, std::vector<double> scale)
      : Parametrised({std::move(location), std::move(scale)}) {
    detail::check_parameter("location", parameters_.location, states(), detail::Domain::real);
    detail::check_parameter("scale", parameters_.scale, states(), detail::Domain::positive);
    for (const double each : parameters_.scale) log_scale_.push_back(std::log(each));
  }

  std::size_t states() const { return parameters_.location.size(); }

  template <Number N>
  N log_density(std::size_t state, N x) const {
    const N distance = abs(standardised(state, x));
    // The odds are 0 by 800, and xsimd would turn a huge exponent into an integer.
    const N odds = exp(-min(distance, N(800)));
    return -distance - (2 * log1p(odds)) - log_scale_[state];
  }

  double sample(std::size_t state, Random& random) const {
    const double u = draw_uniform(random);
    return parameters_.location[state] + (parameters_.scale[state] * std::log(u / (1 - u)));
  }
  double expected_value(std::size_t state) const { return parameters_.location[state]; }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    const double z = standardised(state, x);
    return 1 / (1 + std::exp(tail == Tail::lower ? -z : z));
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return {.samples = weighted_samples(series, weights, detail::fine_resolution)};
  }
  Logistic fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    auto [location, scale] = parameters_;
    for (const std::size_t state : statistics.visited()) {
      const auto best = detail::fit_location_scale(
          statistics.samples[state], [](double /*shape*/) { return score; },
          {location[state], scale[state]}, {.free = false}, state, rules);
      location[state] = best.location;
      scale[state] = best.scale;
    }
    return {std::move(location), std::move(scale)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"location", "scale"});
  }

 private:
  template <Number N>
  N standardised(std::size_t state, N x) const {
    return (x - parameters_.location[state]) / parameters_.scale[state];
  }

  static detail::Score score(double z) {
    const double odds = std::exp(-std::abs(z));
    return {-std::abs(z) - (2 * std::log1p(odds)), std::copysign((1 - odds) / (1 + odds), -z)};
  }

  std::vector<double> log_scale_;
};

}  // namespace trellis
