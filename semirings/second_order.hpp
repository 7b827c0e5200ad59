#pragma once

#include <concepts>
#include <functional>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/elementwise.hpp>
#include <trellis/semirings/detail/share.hpp>
#include <trellis/semirings/features.hpp>
#include <trellis/semirings/scaled.hpp>
#include <type_traits>
#include <vector>

namespace trellis {

/// The posterior mean and variance of an additive feature, or the means and the covariance matrix
/// of an array or vector of them. Values are centred: E[x^2] - E[x]^2 would cancel.
///
/// It does not declare that it commutes, as the engine would then cut long chains and take one
/// state's variance from another's.
template <Number Real = double, std::invocable<Site> Feature = Switches>
struct SecondOrder {
  using Mean = detail::ShapeOf<Real, std::invoke_result_t<const Feature&, Site>>;
  using Covariance = detail::ShapeOf<Mean, Mean>;
  struct Value {
    Scaled<Real> weight;
    Mean mean;
    Covariance covariance;
  };

  Feature feature{};
  bool time_invariant = detail::ignores_step(feature);

  Value zero() const { return {Scaled<Real>::zero(), {}, {}}; }
  Value one() const { return {Scaled<Real>::one(), {}, {}}; }

  /// The law of total variance: the mean of the variances, plus the variance of the means.
  Value plus(const Value& a, const Value& b) const {
    const Scaled<Real> weight = a.weight + b.weight;
    const Real p = detail::share_of(a.weight, weight);
    const Real q = detail::share_of(b.weight, weight);
    // Starting from the heavier side, equal operands give back their own value, unrounded.
    const auto mix = [&](Real x, Real y) -> Real {
      return select(p >= q, x + (q * (y - x)), y + (p * (x - y)));
    };
    const Mean gap = detail::elementwise(std::minus{}, a.mean, b.mean);
    const Covariance between =
        detail::elementwise([&](Real x) { return detail::scaled_by(p * q * x, gap); }, gap);
    const Covariance within = detail::elementwise(mix, a.covariance, b.covariance);
    return {weight, detail::elementwise(mix, a.mean, b.mean),
            detail::elementwise(std::plus{}, within, between)};
  }
  Value times(const Value& a, const Value& b) const {
    return {a.weight * b.weight, detail::elementwise(std::plus{}, a.mean, b.mean),
            detail::elementwise(std::plus{}, a.covariance, b.covariance)};
  }
  Value lift(Real log_weight, Site site) const {
    return {Scaled<Real>::from_log(log_weight), detail::converted<Real>(feature(site)), {}};
  }

  Real level(const Value& a) const { return a.weight.exponent; }
  Value scale_of(const Value& a) const { return {a.weight, a.mean, {}}; }
  Value divide(const Value& a, const Value& scale) const {
    return {a.weight / scale.weight, detail::elementwise(std::minus{}, a.mean, scale.mean),
            a.covariance};
  }
  std::vector<double> coordinates(const Value& a) const {
    std::vector<double> numbers{log(a.weight)};
    detail::append_numbers(numbers, a.mean);
    detail::append_numbers(numbers, a.covariance);
    return numbers;
  }
};
static_assert(Rescalable<SecondOrder<>>);

template <std::invocable<Site> Feature>
SecondOrder(Feature) -> SecondOrder<double, Feature>;

}  // namespace trellis
