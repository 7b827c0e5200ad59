#pragma once

#include <array>
#include <concepts>
#include <numbers>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/linear.hpp>
#include <trellis/semirings/scaled.hpp>

namespace trellis {

/// The entropy of the posterior over paths, in nats. Values carry the entropy, and not the expected
/// score, which an outlier makes so large that log Z minus it has no digits left.
template <Number Real = double>
struct Entropy {
  struct Value {
    Scaled<Real> weight;
    /// The entropy less the logarithm of the weight's mantissa, which spares every step a log.
    Real rest;

    Real entropy() const { return rest + log(weight.mantissa); }
  };
  using Moment = typename detail::LinearMoment<Real>::Value;
  static constexpr bool commutative = true;

  Value zero() const { return {Scaled<Real>::zero(), 0}; }
  Value one() const { return {Scaled<Real>::one(), 0}; }
  Value plus(Value a, Value b) const { return detail::plus_linearly(*this, a, b); }
  Value times(Value a, Value b) const {
    return normalised(a.weight.mantissa * b.weight.mantissa, level(a) + level(b), a.rest + b.rest);
  }
  Value lift(Real log_weight) const {
    return {Scaled<Real>::from_log(log_weight), -detail::reduce(log_weight).remainder};
  }

  Real level(Value a) const { return a.weight.exponent; }
  Value divide(Value a, Value b) const {
    return normalised(a.weight.mantissa / b.weight.mantissa, level(a) - level(b), a.rest - b.rest);
  }
  std::array<double, 2> coordinates(Value a) const { return {log(a.weight), a.entropy()}; }

  detail::LinearMoment<Real> linear() const { return {}; }
  Moment lower(Value a, Real level) const {
    const Real weight = a.weight.relative_to(level);
    const Real shift = max(a.weight.exponent - level, -detail::Format<Scalar<Real>>::bias);
    return {weight, weight * (a.rest - (shift * ln2))};
  }
  /// A whole sweep on moments rounds as the log-weights do, which a float cannot afford.
  Moment lift_lowered(Real log_weight) const
    requires std::same_as<Scalar<Real>, double>
  {
    const Real weight = detail::normal_exp(log_weight);
    return {weight, -weight * Scaled<Real>::finite_level(log_weight)};
  }
  Value raise(Moment sum, Real level) const { return normalised(sum.weight, level, sum.mean()); }

 private:
  static constexpr Scalar<Real> ln2 = std::numbers::ln2_v<Scalar<Real>>;

  /// Powers of two that leave the mantissa join the rest.
  static Value normalised(Real mantissa, Real level, Real rest) {
    const auto moved = Scaled<Real>::from(mantissa);
    return {{moved.mantissa, moved.exponent + level}, rest + (moved.exponent * ln2)};
  }
};
static_assert(Linearisable<Entropy<>>);

}  // namespace trellis
