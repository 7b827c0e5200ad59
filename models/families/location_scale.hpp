#pragma once

#include <cstddef>
#include <functional>
#include <trellis/models/maximise.hpp>
#include <trellis/models/statistics.hpp>

namespace trellis::detail {

/// A standardised log-density at one point, and its derivatives.
struct Score {
  double value;
  double by_z;
  double by_shape = 0;
};

/// Given the shape variable, the score as a function of z = (x - location) / scale.
using StandardDensity = std::function<std::function<Score(double)>(double)>;

struct LocationScale {
  double location;
  double scale;
  double shape = 0;
};

/// The weighted maximum-likelihood estimate for one state, under the rules for the keys "location"
/// and "scale". It is no worse than `current`. `shape` gives the limits of the shape.
LocationScale fit_location_scale(const WeightedSample& sample, const StandardDensity& density,
                                 LocationScale current, Variable shape, std::size_t state,
                                 UpdateRules& rules);

}  // namespace trellis::detail
