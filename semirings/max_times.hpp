#pragma once

#include <array>
#include <trellis/semiring.hpp>
#include <trellis/semirings/scaled.hpp>

namespace trellis {

/// The weight of the best path, with an exponent of its own so that it never underflows.
template <Number Real = double>
struct MaxTimes {
  using Value = Scaled<Real>;
  static constexpr bool selective = true;
  static constexpr bool strictly_monotone = true;
  static constexpr bool commutative = true;

  Value zero() const { return Value::zero(); }
  Value one() const { return Value::one(); }
  Value plus(Value a, Value b) const {
    const auto first =
        a.exponent > b.exponent || (a.exponent == b.exponent && a.mantissa > b.mantissa);
    return {select(first, a.mantissa, b.mantissa), max(a.exponent, b.exponent)};
  }
  Value times(Value a, Value b) const { return canonical(a * b); }
  Value lift(Real log_weight) const { return times(Value::from_log(log_weight), one()); }

  Real level(Value a) const { return a.exponent; }
  Value divide(Value a, Value b) const { return canonical(a / b); }
  std::array<double, 1> coordinates(Value a) const { return {log(a)}; }

 private:
  /// Values are compared field by field, so zero too must have only one mantissa.
  static Value canonical(Value a) {
    return {select(a.exponent > -infinity<Real>, a.mantissa, Real(1)), a.exponent};
  }
};
static_assert(StrictlyMonotone<MaxTimes<>> && Rescalable<MaxTimes<>>);

}  // namespace trellis
