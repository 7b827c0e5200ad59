#pragma once

#include <trellis/lanes.hpp>
#include <trellis/semiring.hpp>

namespace trellis {

/// The log-weight of the weakest factor, on the path where that is strongest.
template <Number Real = double>
struct Bottleneck {
  using Value = Real;
  static constexpr bool selective = true;
  static constexpr bool commutative = true;

  Value zero() const { return -infinity<Real>; }
  Value one() const { return infinity<Real>; }
  Value plus(Value a, Value b) const { return max(a, b); }
  Value times(Value a, Value b) const { return min(a, b); }
  Value lift(Real log_weight) const { return log_weight; }
};
static_assert(Selective<Bottleneck<>>);

}  // namespace trellis
