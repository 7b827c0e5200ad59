#pragma once

#include <array>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/linear.hpp>
#include <trellis/semirings/scaled.hpp>

namespace trellis {

/// The total weight of all paths: in an HMM, the likelihood. Each value has its own exponent, so a
/// state that falls 1e-308 behind is still there when it matters again.
template <Number Real = double>
struct SumProduct {
  using Value = Scaled<Real>;
  static constexpr bool commutative = true;

  Value zero() const { return Value::zero(); }
  Value one() const { return Value::one(); }
  Value plus(Value a, Value b) const { return a + b; }
  Value times(Value a, Value b) const { return a * b; }
  Value lift(Real log_weight) const { return Value::from_log(log_weight); }

  Real level(Value a) const { return a.exponent; }
  Value divide(Value a, Value b) const { return a / b; }
  std::array<double, 1> coordinates(Value a) const { return {log(a)}; }

  static constexpr bool lowers_to_weight = true;
  detail::Linear<Real> linear() const { return {}; }
  Real lower(Value a, Real level) const { return a.relative_to(level); }
  Real lift_lowered(Real log_weight) const { return detail::normal_exp(log_weight); }
  Value raise(Real sum, Real level) const { return Value::from(sum, level); }
};
static_assert(Linearisable<SumProduct<>>);

}  // namespace trellis
