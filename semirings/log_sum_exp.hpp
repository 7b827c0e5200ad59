#pragma once

#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/linear.hpp>
#include <trellis/semirings/scaled.hpp>

namespace trellis {

/// The logarithm of the total weight of all paths: the log-likelihood, or log-partition function.
/// A step takes K exponentials and K logarithms.
template <Number Real = double>
struct LogSumExp {
  using Value = Real;
  static constexpr bool commutative = true;

  Value zero() const { return -infinity<Real>; }
  Value one() const { return 0; }
  Value plus(Value a, Value b) const {
    const Real peak = max(a, b);
    return peak + log1p(lower(min(a, b), Scaled<Real>::finite_level(peak)));
  }
  Value times(Value a, Value b) const { return a + b; }
  Value lift(Real log_weight) const { return log_weight; }

  Real level(Value a) const { return a; }
  Value divide(Value a, Value b) const { return a - b; }

  static constexpr bool lowers_to_weight = true;
  detail::Linear<Real> linear() const { return {}; }
  Real lower(Value a, Real level) const { return detail::normal_exp(a - level); }
  Value raise(Real sum, Real level) const { return log(sum) + level; }
};
static_assert(Linearisable<LogSumExp<>>);

}  // namespace trellis
