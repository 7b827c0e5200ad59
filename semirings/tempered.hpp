#pragma once

#include <trellis/errors.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/log_sum_exp.hpp>

namespace trellis {

/// T log of the sum over paths of exp(score / T): the log-likelihood at the temperature T = 1, and
/// the best path's score as T falls to 0.
template <Number Real = double>
class Tempered {
 public:
  using Value = Real;
  static constexpr bool commutative = true;

  /// Throws InvalidInput unless the temperature is from 1e-9 to 1e9.
  explicit Tempered(double temperature = 1) : temperature_(temperature) {
    if (temperature >= 1e-9 && temperature <= 1e9) return;
    throw InvalidInput("the temperature is {}; it must be from 1e-9 to 1e9", temperature);
  }

  template <Number N>
  Tempered<N> rebind() const {
    return Tempered<N>(temperature_);
  }

  Value zero() const { return -infinity<Real>; }
  Value one() const { return 0; }
  Value plus(Value a, Value b) const { return logs.plus(level(a), level(b)) * unit(); }
  Value times(Value a, Value b) const { return a + b; }
  Value lift(Real log_weight) const { return log_weight; }

  Real level(Value a) const { return a / unit(); }
  Value divide(Value a, Value b) const { return a - b; }

  auto linear() const { return logs.linear(); }
  Real lower(Value a, Real size) const { return logs.lower(level(a), size); }
  Value raise(Real sum, Real size) const { return logs.raise(sum, size) * unit(); }

 private:
  static constexpr LogSumExp<Real> logs{};

  Scalar<Real> unit() const { return static_cast<Scalar<Real>>(temperature_); }

  double temperature_;
};
static_assert(Linearisable<Tempered<>>);

}  // namespace trellis
