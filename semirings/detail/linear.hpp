#pragma once

#include <trellis/lanes.hpp>
#include <trellis/number.hpp>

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

/// A weight, and the weighted sum of an additive quantity.
template <Number Real>
struct LinearMoment {
  struct Value {
    Real weight;
    Real moment;

    Real mean() const { return moment / max(weight, Real(std::numeric_limits<Real>::min())); }
  };

  Value zero() const { return {0, 0}; }
  Value one() const { return {1, 0}; }
  Value multiply_add(Value a, Value b, Value sum) const {
    const Real half = trellis::multiply_add(a.weight, b.moment, sum.moment);
    return {trellis::multiply_add(a.weight, b.weight, sum.weight),
            trellis::multiply_add(a.moment, b.weight, half)};
  }
  Real size(Value a) const { return a.weight; }
};

}  // namespace trellis::detail
