#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct VonMisesParameters {
  std::vector<double> mean;           ///< In radians.
  std::vector<double> concentration;  ///< 0 is uniform.
};

/// For angles in radians, from -pi to pi or from 0 to 2 pi.
class VonMises : public detail::Parametrised<VonMisesParameters> {
 public:
  static constexpr std::string_view name = "von_mises";

  VonMises(std::vector<double> mean, std::vector<double> concentration)
      : Parametrised({std::move(mean), std::move(concentration)}) {
    detail::check_parameter("mean", parameters_.mean, states(), detail::Domain::real);
    detail::check_parameter("concentration", parameters_.concentration, states(),
                            detail::Domain::non_negative);
    for (const double each : parameters_.concentration) {
      peak_.push_back(std::log(detail::von_mises_peak(each)));
    }
  }

  std::size_t states() const { return parameters_.mean.size(); }
  static bool is_circular(std::size_t /*column*/) { return true; }
  static std::string_view fault(double x) {
    return std::abs(x) <= 6.3 ? "" : "is more than a full turn; angles must be in radians";
  }

  double log_density(std::size_t state, double x) const {
    const double half_chord = std::sin((x - parameters_.mean[state]) / 2);
    return peak_[state] - (2 * parameters_.concentration[state] * half_chord * half_chord);
  }

  /// From -pi to pi, by rejection. As sin(x / 2) is at least x / pi, a Gaussian is an envelope.
  double sample(std::size_t state, Random& random) const {
    const double mean = parameters_.mean[state];
    const double concentration = parameters_.concentration[state];
    const bool flat = concentration < 1;
    while (true) {
      const double z = flat ? 0 : draw_normal(random);
      const double angle =
          pi * (flat ? (2 * draw_uniform(random)) - 1 : z / (2 * std::sqrt(concentration)));
      const double log_ratio = log_density(state, mean + angle) - peak_[state] + (z * z / 2);
      if (std::abs(angle) <= pi && std::log(draw_uniform(random)) < log_ratio) {
        return detail::wrapped(mean + angle);
      }
    }
  }
  double expected_value(std::size_t state) const { return parameters_.mean[state]; }
  /// The probability of the arc from -pi up to the angle.
  double cdf(std::size_t state, double x) const {
    const auto turns = [&](double angle) {
      const double offset = angle - parameters_.mean[state];
      return std::round((offset - detail::wrapped(offset)) / (2 * pi)) +
             detail::von_mises_cdf(parameters_.concentration[state], detail::wrapped(offset));
    };
    return std::clamp(turns(detail::wrapped(x)) - turns(-pi), 0.0, 1.0);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    const auto features = [](double x) { return std::array{std::cos(x), std::sin(x)}; };
    return {.moments = weighted_moments(series, weights, features)};
  }
  VonMises fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    auto [mean, concentration] = parameters_;
    const double most = std::pow(rules.floor_relative_to(1), -2);
    for (const std::size_t state : statistics.visited()) {
      const Moments& points = statistics.moments[state];
      if (rules.updates("mean")) mean[state] = std::atan2(points.mean[1], points.mean[0]);
      if (!rules.updates("concentration")) continue;
      // The mean of 1 - cos, as half the mean squared chord, which does not cancel.
      const double dispersion = (points.mean_square_about(std::cos(mean[state])) +
                                 (points.scatter(1, 1) / points.weight) +
                                 std::pow(points.mean[1] - std::sin(mean[state]), 2)) /
                                2;
      concentration[state] = detail::find_peak(
          [&](double k) { return detail::von_mises_dispersion(k) - dispersion; }, 1e-9, most);
      if (concentration[state] == most) rules.collapsed.insert(state);
    }
    return {std::move(mean), std::move(concentration)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"mean", "concentration"});
  }

 private:
  static constexpr double pi = std::numbers::pi;

  std::vector<double> peak_;
};

}  // namespace trellis
