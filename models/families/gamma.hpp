#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct GammaParameters {
  std::vector<double> shape;
  std::vector<double> scale;
};

class Gamma : public detail::Parametrised<GammaParameters> {
 public:
  static constexpr std::string_view name = "gamma";
  static constexpr Isa isa = Isa::dispatched;

  Gamma(std::vector<double> shape, std::vector<double> scale)
      : Parametrised({std::move(shape), std::move(scale)}) {
    detail::check_parameter("shape", parameters_.shape, states(), detail::Domain::positive);
    detail::check_parameter("scale", parameters_.scale, states(), detail::Domain::positive);
    for (std::size_t state = 0; state < states(); ++state) {
      const double k = parameters_.shape[state];
      log_mean_.push_back(std::log(k) + std::log(parameters_.scale[state]));
      peak_.push_back((0.5 * std::log(k)) - detail::log_sqrt_two_pi - detail::stirling_error(k));
    }
  }

  std::size_t states() const { return parameters_.shape.size(); }
  static std::string_view fault(double x) {
    return x > 0 ? "" : "is not positive, as the gamma family needs";
  }

  template <Number N>
  static detail::WithLog<N> prepare(N x) {
    return {x, log(x)};
  }
  /// In saddle-point form, which stays accurate for a large shape.
  template <Number N>
  N log_density(std::size_t state, const detail::WithLog<N>& value) const {
    const N scaled = min(value.x / parameters_.scale[state], 1e308);
    return peak_[state] - value.log_x -
           detail::deviance<N>(parameters_.shape[state], scaled, log_mean_[state] - value.log_x);
  }
  template <Number N>
  N log_density(std::size_t state, N x) const {
    return log_density(state, prepare(x));
  }

  double sample(std::size_t state, Random& random) const {
    return max(parameters_.scale[state] * draw_gamma(random, parameters_.shape[state]),
               std::numeric_limits<double>::min());
  }
  double expected_value(std::size_t state) const {
    return parameters_.shape[state] * parameters_.scale[state];
  }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    return detail::gamma_cdf(parameters_.shape[state], x / parameters_.scale[state], tail);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    const auto features = [](double x) { return std::array{x, std::log(x)}; };
    return {.moments = weighted_moments(series, weights, features)};
  }
  Gamma fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    auto [shape, scale] = parameters_;
    for (const std::size_t state : statistics.visited()) {
      const Moments& moments = statistics.moments[state];
      const double mean = moments.mean[0];
      if (rules.updates("shape")) {
        const double most = std::pow(rules.floor_relative_to(mean), -2);
        shape[state] = rules.updates("scale") ? best_shape(moments, most)
                                              : best_shape_given(scale[state], moments, most);
        if (shape[state] == most) rules.collapsed.insert(state);
      }
      if (rules.updates("scale")) scale[state] = mean / shape[state];
    }
    return {std::move(shape), std::move(scale)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"shape", "scale"});
  }

 private:
  static double best_shape(const Moments& moments, double most) {
    // The log of the mean less the mean log cancels for narrow data, where it is half the variance
    // relative to the squared mean.
    const double mean = moments.mean[0];
    const double narrow = moments.mean_square_about(mean) / mean / mean / 2;
    const double gap = narrow < 1e-9 ? narrow : std::log(mean) - moments.mean[1];
    return detail::find_peak([&](double k) { return -detail::digamma_minus_log(k) - gap; }, 1e-6,
                             most);
  }
  static double best_shape_given(double scale, const Moments& moments, double most) {
    const double target = moments.mean[1] - std::log(scale);
    return detail::find_peak([&](double k) { return target - detail::digamma(k); }, 1e-6, most);
  }

  std::vector<double> log_mean_;
  std::vector<double> peak_;
};

}  // namespace trellis
