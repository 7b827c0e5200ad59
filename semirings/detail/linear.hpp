#pragma once

#include <functional>
#include <trellis/lanes.hpp>
#include <trellis/number.hpp>
#include <trellis/semirings/detail/elementwise.hpp>
#include <trellis/semirings/scaled.hpp>

// The stand-ins that Linearisable semirings do their row products in. They underflow, so they
// have no `lift` and cannot be run on a chain.
namespace trellis::detail {

template <Number Real>
struct Linear {
  using Value = Real;

  Value zero() const { return 0; }
  Value one() const { return 1; }
  Value multiply_add(Value a, Value b, Value sum) const { return trellis::multiply_add(a, b, sum); }
  Real size(Value a) const { return a; }
};

/// A weight, and the weighted sum of an additive quantity: a number, or an array or vector of them.
template <Number Real, class Quantity = Real>
struct LinearMoment {
  struct Value {
    Real weight;
    Quantity moment;

    Quantity mean() const {
      const Real divisor = max(weight, Real(std::numeric_limits<Real>::min()));
      return elementwise([&](Real x) { return x / divisor; }, moment);
    }
  };

  Value zero() const { return {0, {}}; }
  Value one() const { return {1, {}}; }
  Value plus(const Value& a, const Value& b) const {
    return {a.weight + b.weight, elementwise(std::plus{}, a.moment, b.moment)};
  }
  Value multiply_add(const Value& a, const Value& b, const Value& sum) const {
    const auto add = [](Real weight, const Quantity& moment, const Quantity& to) {
      return elementwise([&](Real x, Real y) { return trellis::multiply_add(weight, x, y); },
                         moment, to);
    };
    return {trellis::multiply_add(a.weight, b.weight, sum.weight),
            add(b.weight, a.moment, add(a.weight, b.moment, sum.moment))};
  }
  Real size(const Value& a) const { return a.weight; }
};

/// The `plus` of a Linearisable semiring, by way of its stand-in.
template <class S, class Value>
Value plus_linearly(const S& semiring, const Value& a, const Value& b) {
  using Real = decltype(semiring.level(a));
  const Real peak = max(semiring.level(a), semiring.level(b));
  const Real level = Scaled<Real>::finite_level(peak);
  return semiring.raise(semiring.linear().plus(semiring.lower(a, level), semiring.lower(b, level)),
                        peak);
}

}  // namespace trellis::detail
