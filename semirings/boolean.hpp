#pragma once

#include <concepts>
#include <trellis/semiring.hpp>

namespace trellis {

/// Whether any path is feasible.
template <std::floating_point Real = double>
struct Boolean {
  using Value = bool;
  static constexpr bool selective = true;
  static constexpr bool strictly_monotone = true;
  static constexpr bool commutative = true;

  Value zero() const { return false; }
  Value one() const { return true; }
  Value plus(Value a, Value b) const { return a || b; }
  Value times(Value a, Value b) const { return a && b; }
  Value lift(Real log_weight) const { return log_weight > -infinity<Real>; }
};
static_assert(StrictlyMonotone<Boolean<>>);

}  // namespace trellis
