#pragma once

#include <functional>
#include <span>
#include <trellis/number.hpp>
#include <vector>

namespace trellis::detail {

/// Returns the value at a point, and adds the gradient to the second argument, which is zero.
using Objective = std::function<double(std::span<const double>, std::span<double>)>;

/// It should be scaled so that a change of 1 is large.
struct Variable {
  double start = 0;
  bool free = true;
  double low = -infinity<double>;
  double high = infinity<double>;
};

/// A local maximum of a smooth function of a few variables, by Newton's method. It is no worse
/// than the start, once that is within the bounds.
std::vector<double> maximise(const Objective& objective, const std::vector<Variable>& variables);

}  // namespace trellis::detail
