#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <limits>
#include <trellis/detail/pack.hpp>
#include <trellis/rebind.hpp>
#include <trellis/semiring.hpp>
#include <utility>

namespace trellis::detail {

/// The values of a semiring's linear stand-in. Without one, a placeholder that is never used.
template <class S>
struct LinearValue {
  using Type = char;
};

template <Linearisable S>
struct LinearValue<S> {
  using Type = ValueOf<decltype(std::declval<const S&>().linear())>;
};

/// A semiring whose whole sweep can be tried in its stand-in: one that is a single number, or to
/// which it lifts directly.
template <class S>
concept Lowerable =
    Linearisable<S> && Commutative<S> && !LiftsWithSite<S> &&
    (std::same_as<typename LinearValue<S>::Type, RealOf<S>> ||
     requires(const S& semiring, RealOf<S> log_weight) { semiring.lift_lowered(log_weight); });

/// S on ordinary numbers: the textbook scaled recursion, which is the fastest and may underflow.
/// A RangeGuard watches such a sweep, and one that it cannot vouch for is run again in S.
template <class S>
struct Lowered {
  using LogWeight = RealOf<S>;
  using Value = typename LinearValue<S>::Type;
  static constexpr bool commutative = true;

  S exact;

  Value zero() const { return exact.linear().zero(); }
  Value one() const { return exact.linear().one(); }
  Value plus(Value a, Value b) const { return multiply_add(a, one(), b); }
  Value times(Value a, Value b) const {
    if constexpr (Number<Value>) {
      return a * b;
    } else {
      return multiply_add(a, b, zero());
    }
  }
  Value multiply_add(Value a, Value b, Value sum) const {
    return trellis::multiply_add(exact.linear(), a, b, sum);
  }
  Value lift(LogWeight log_weight) const {
    if constexpr (requires { exact.lift_lowered(log_weight); })
      return exact.lift_lowered(log_weight);
    return exact.lower(exact.lift(log_weight), 0);
  }
  LogWeight size(Value a) const { return exact.linear().size(a); }

  /// What a factor that is out of bounds becomes, so that a sweep that uses it fails.
  static Value infinite() {
    Fields<LogWeight, Value> fields;
    fields.fill(infinity<LogWeight>);
    return std::bit_cast<Value>(fields);
  }

  template <Number N>
  Lowered<Rebound<S, N>> rebind() const {
    return {trellis::rebind<N>(exact)};
  }
};

template <class S>
concept IsLowered =
    requires(const S& semiring) { requires std::same_as<S, Lowered<decltype(semiring.exact)>>; };

/// A lowered semiring whose values are the weights themselves, so that a chain may supply them.
template <class S>
concept LiftsToWeight = IsLowered<S> && decltype(S::exact)::lowers_to_weight;

/// The semiring that a sweep in S answers in.
template <class S>
const auto& exact(const S& semiring) {
  if constexpr (IsLowered<S>) {
    return semiring.exact;
  } else {
    return semiring;
  }
}

template <class S>
using Exact = std::remove_cvref_t<decltype(exact(std::declval<const S&>()))>;

/// A value in that semiring. If it is lowered, it must be a normal number.
template <class S>
ValueOf<Exact<S>> exact_value(const S& semiring, ValueOf<S> value) {
  if constexpr (IsLowered<S>) {
    return semiring.exact.raise(value, 0);
  } else {
    return value;
  }
}

/// The bounds within which a lowered sweep is exact. Take u as 2^32 in double, so that numbers
/// underflow at u^-32. A message entry that underflows has then lost less than u^-18 once it is
/// rescaled, and nothing multiplies it by more than u^4. So no sum above `least_sum` can miss it.
template <std::floating_point Real>
struct Bounds {
  static constexpr Real power(int units, int bits = 0) {
    Real number = 1;
    const int exponent = (units * std::numeric_limits<Real>::max_exponent / 32) + bits;
    for (int i = 0; i < exponent; ++i) number *= 2;
    for (int i = 0; i > exponent; --i) number /= 2;
    return number;
  }

  static constexpr Real transition = power(1);
  static constexpr Real message = power(2);  ///< Of its sum, either way, after rescaling.
  static constexpr Real boundary = power(4);
  static constexpr Real jump = power(10);  ///< Of that sum before rescaling.
  static constexpr Real least_sum = power(-14, std::numeric_limits<Real>::digits + 10);
};

}  // namespace trellis::detail
