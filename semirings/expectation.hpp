#pragma once

#include <concepts>
#include <functional>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/elementwise.hpp>
#include <trellis/semirings/detail/linear.hpp>
#include <trellis/semirings/features.hpp>
#include <trellis/semirings/scaled.hpp>
#include <type_traits>
#include <vector>

namespace trellis {

/// The posterior mean of an additive feature of the path, such as a count, in one sweep. The mean
/// has the feature's shape: a number, an array, or a vector, which takes the scalar route.
template <Number Real = double, std::invocable<Site> Feature = Switches>
struct Expectation {
  using Mean = detail::ShapeOf<Real, std::invoke_result_t<const Feature&, Site>>;
  struct Value {
    Scaled<Real> weight;
    Mean mean;
  };
  using Moment = typename detail::LinearMoment<Real, Mean>::Value;
  static constexpr bool commutative = true;

  Feature feature{};
  bool time_invariant = detail::ignores_step(feature);

  Value zero() const { return {Scaled<Real>::zero(), {}}; }
  Value one() const { return {Scaled<Real>::one(), {}}; }
  Value plus(const Value& a, const Value& b) const { return detail::plus_linearly(*this, a, b); }
  Value times(const Value& a, const Value& b) const {
    return {a.weight * b.weight, detail::elementwise(std::plus{}, a.mean, b.mean)};
  }
  Value lift(Real log_weight, Site site) const {
    return {Scaled<Real>::from_log(log_weight), detail::converted<Real>(feature(site))};
  }

  Real level(const Value& a) const { return a.weight.exponent; }
  Value divide(const Value& a, const Value& b) const {
    return {a.weight / b.weight, detail::elementwise(std::minus{}, a.mean, b.mean)};
  }
  std::vector<double> coordinates(const Value& a) const {
    std::vector<double> numbers{log(a.weight)};
    detail::append_numbers(numbers, a.mean);
    return numbers;
  }

  detail::LinearMoment<Real, Mean> linear() const { return {}; }
  Moment lower(const Value& a, Real level) const {
    const Real weight = a.weight.relative_to(level);
    return {weight, detail::scaled_by(weight, a.mean)};
  }
  Value raise(const Moment& sum, Real level) const {
    return {Scaled<Real>::from(sum.weight, level), sum.mean()};
  }
};
static_assert(Linearisable<Expectation<>>);

template <std::invocable<Site> Feature>
Expectation(Feature) -> Expectation<double, Feature>;

}  // namespace trellis
