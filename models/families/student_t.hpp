#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <string_view>
#include <trellis/models/families/location_scale.hpp>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct StudentTParameters {
  std::vector<double> location;
  std::vector<double> scale;
  std::vector<double> degrees_of_freedom;
};

class StudentT : public detail::Parametrised<StudentTParameters> {
 public:
  static constexpr std::string_view name = "student_t";
  static constexpr Isa isa = Isa::dispatched;

  StudentT(std::vector<double> location, std::vector<double> scale,
           std::vector<double> degrees_of_freedom)
      : Parametrised({std::move(location), std::move(scale), std::move(degrees_of_freedom)}) {
    detail::check_parameter("location", parameters_.location, states(), detail::Domain::real);
    detail::check_parameter("scale", parameters_.scale, states(), detail::Domain::positive);
    detail::check_parameter("degrees_of_freedom", parameters_.degrees_of_freedom, states(),
                            detail::Domain::positive);
    for (std::size_t state = 0; state < states(); ++state) {
      width_.push_back(parameters_.scale[state] * std::sqrt(degrees(state)));
      peak_.push_back(standard_peak(degrees(state)) - std::log(parameters_.scale[state]));
    }
  }

  std::size_t states() const { return parameters_.location.size(); }

  template <Number N>
  N log_density(std::size_t state, N x) const {
    const N distance = abs(x - parameters_.location[state]) / width_[state];
    N decay = log1p(distance * distance);
    const auto square_overflows = distance > 1e150;
    if (any(square_overflows)) decay = select(square_overflows, 2 * log(distance), decay);
    return peak_[state] - ((degrees(state) + 1) / 2 * decay);
  }

  double sample(std::size_t state, Random& random) const {
    const double z = draw_normal(random);
    const double chi_square = max(2 * draw_gamma(random, degrees(state) / 2), 1e-300);
    return parameters_.location[state] + (width_[state] * z / std::sqrt(chi_square));
  }
  double expected_value(std::size_t state) const {
    return degrees(state) > 1 ? parameters_.location[state] : missing;
  }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    const double u = (x - parameters_.location[state]) / width_[state];
    const double half = degrees(state) / 2;
    const double outside = std::abs(u) < 1
                               ? detail::beta_cdf(0.5, half, u * u / (1 + (u * u)), Tail::upper)
                               : detail::beta_cdf(half, 0.5, 1 / (1 + (u * u)), Tail::lower);
    return (u < 0) == (tail == Tail::lower) ? outside / 2 : 1 - (outside / 2);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return {.samples = weighted_samples(series, weights, detail::fine_resolution)};
  }
  /// Degrees of freedom stay from 0.1 to 1000, unless they start outside.
  StudentT fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    auto [location, scale, freedom] = parameters_;
    for (const std::size_t state : statistics.visited()) {
      const detail::Variable log_freedom{.free = rules.updates("degrees_of_freedom"),
                                         .low = std::log(min(freedom[state], 0.1)),
                                         .high = std::log(max(freedom[state], 1000))};
      const auto best = detail::fit_location_scale(
          statistics.samples[state], standard_density,
          {location[state], scale[state], std::log(freedom[state])}, log_freedom, state, rules);
      location[state] = best.location;
      scale[state] = best.scale;
      if (log_freedom.free) freedom[state] = std::exp(best.shape);
    }
    return {std::move(location), std::move(scale), std::move(freedom)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"location", "scale", "degrees_of_freedom"});
  }

 private:
  double degrees(std::size_t state) const { return parameters_.degrees_of_freedom[state]; }

  static double standard_peak(double freedom) {
    return detail::log_rising(freedom / 2, 0.5) - (0.5 * std::log(freedom * std::numbers::pi));
  }

  static std::function<detail::Score(double)> standard_density(double log_freedom) {
    const double freedom = std::exp(log_freedom);
    const double peak = standard_peak(freedom);
    const double rise = detail::digamma_minus_log((freedom + 1) / 2) -
                        detail::digamma_minus_log(freedom / 2) + std::log1p(1 / freedom);
    return [=](double z) -> detail::Score {
      const double decay = std::log1p(z * z / freedom);
      const double pull = (freedom + 1) * z / (freedom + (z * z));
      return {peak - ((freedom + 1) / 2 * decay), -pull,
              ((freedom * (rise - decay)) + (pull * z) - 1) / 2};
    };
  }

  std::vector<double> width_;
  std::vector<double> peak_;
};

}  // namespace trellis
