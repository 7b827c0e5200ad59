#pragma once

#include <trellis/lanes.hpp>
#include <trellis/semiring.hpp>

namespace trellis {

/// The score of the best path: the Viterbi semiring.
template <Number Real = double>
struct MaxPlus {
  using Value = Real;
  static constexpr bool selective = true;
  static constexpr bool strictly_monotone = true;
  static constexpr bool commutative = true;

  Value zero() const { return -infinity<Real>; }
  Value one() const { return 0; }
  Value plus(Value a, Value b) const { return max(a, b); }
  Value times(Value a, Value b) const { return a + b; }
  Value multiply_add(Value a, Value b, Value best) const {
    return max(best, sum_on_multiplier(a, b));
  }
  Value lift(Real log_weight) const { return log_weight; }

  Real level(Value a) const { return a; }
  Value divide(Value a, Value b) const { return a - b; }
};
static_assert(Selective<MaxPlus<>> && Rescalable<MaxPlus<>>);

}  // namespace trellis
