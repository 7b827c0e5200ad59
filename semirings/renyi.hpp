#pragma once

#include <cmath>
#include <trellis/errors.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/log_sum_exp.hpp>

namespace trellis {

/// The Renyi entropy of the posterior over paths. It is a difference of tempered totals, which an
/// outlier would leave no digits of, so values carry the difference itself.
template <Number Real = double>
class Renyi {
 public:
  struct Value {
    Real log_weight;
    /// The logarithm of the sum, over the paths, of their shares to the power of the order.
    Real log_power_sum;
  };
  static constexpr bool commutative = true;

  /// Throws InvalidInput unless the order is from 0 to 1e9. At order 1, use Entropy.
  explicit Renyi(double order = 2) : order_(order) {
    if (std::isnan(order) || order < 0 || order > 1e9) {
      throw InvalidInput("the order is {}; it must be from 0 to 1e9", order);
    }
    if (order == 1) throw InvalidInput("the order is 1; that entropy is the semiring Entropy");
  }

  template <Number N>
  Renyi<N> rebind() const {
    return Renyi<N>(order_);
  }

  /// In nats.
  double entropy(Value a) const { return max(0.0, a.log_power_sum / (1 - order_)); }

  Value zero() const { return {-infinity<Real>, -infinity<Real>}; }
  Value one() const { return {0, 0}; }
  Value plus(Value a, Value b) const {
    const Real peak = max(a.log_weight, b.log_weight);
    const Real x = finite(a.log_weight - finite(peak));
    const Real y = finite(b.log_weight - finite(peak));
    const Real sum = logs.plus(x, y);
    const auto order = static_cast<Scalar<Real>>(order_);
    return {peak + sum, logs.plus((order * (x - sum)) + a.log_power_sum,
                                  (order * (y - sum)) + b.log_power_sum)};
  }
  Value times(Value a, Value b) const {
    return {a.log_weight + b.log_weight, a.log_power_sum + b.log_power_sum};
  }
  Value lift(Real log_weight) const {
    return {log_weight, select(log_weight > -infinity<Real>, Real(0), log_weight)};
  }

  Real level(Value a) const { return a.log_weight; }
  Value divide(Value a, Value b) const {
    return {a.log_weight - b.log_weight, a.log_power_sum - b.log_power_sum};
  }

 private:
  static constexpr LogSumExp<Real> logs{};

  static Real finite(Real level) { return Scaled<Real>::finite_level(level); }

  double order_;
};
static_assert(Rescalable<Renyi<>>);

}  // namespace trellis
