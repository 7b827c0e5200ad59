#pragma once

#include <array>
#include <concepts>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/linear.hpp>
#include <trellis/semirings/features.hpp>
#include <trellis/semirings/scaled.hpp>

namespace trellis {

/// The posterior mean of an additive feature of the path, such as a count, in one sweep.
template <Number Real = double, std::invocable<Site> Feature = Switches>
struct Expectation {
  struct Value {
    Scaled<Real> weight;
    Real mean;
  };
  using Moment = typename detail::LinearMoment<Real>::Value;
  static constexpr bool commutative = true;
  static constexpr bool time_invariant = requires { requires Feature::time_invariant; };

  Feature feature;

  Value zero() const { return {Scaled<Real>::zero(), 0}; }
  Value one() const { return {Scaled<Real>::one(), 0}; }
  Value plus(Value a, Value b) const {
    const Real peak = max(level(a), level(b));
    const Moment x = lower(a, Scaled<Real>::finite_level(peak));
    const Moment y = lower(b, Scaled<Real>::finite_level(peak));
    return raise({x.weight + y.weight, x.moment + y.moment}, peak);
  }
  Value times(Value a, Value b) const { return {a.weight * b.weight, a.mean + b.mean}; }
  Value lift(Real log_weight, Site site) const {
    return {Scaled<Real>::from_log(log_weight), static_cast<Real>(feature(site))};
  }

  Real level(Value a) const { return a.weight.exponent; }
  Value divide(Value a, Value b) const { return {a.weight / b.weight, a.mean - b.mean}; }
  std::array<double, 2> coordinates(Value a) const { return {log(a.weight), a.mean}; }

  detail::LinearMoment<Real> linear() const { return {}; }
  Moment lower(Value a, Real level) const {
    const Real weight = a.weight.relative_to(level);
    return {weight, weight * a.mean};
  }
  Value raise(Moment sum, Real level) const {
    return {Scaled<Real>::from(sum.weight, level), sum.mean()};
  }
};
static_assert(Linearisable<Expectation<>>);

template <std::invocable<Site> Feature>
Expectation(Feature) -> Expectation<double, Feature>;

}  // namespace trellis
