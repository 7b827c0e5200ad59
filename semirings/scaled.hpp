#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <string>
#include <trellis/lanes.hpp>
#include <trellis/number.hpp>
#include <trellis/semirings/detail/exponential.hpp>

namespace trellis {

/// A non-negative number that neither underflows nor overflows: `mantissa * 2^exponent`, with a
/// whole exponent and a mantissa near 1. Zero is the exponent minus infinity.
template <Number Real = double>
struct Scaled {
  Real mantissa;
  Real exponent;

  static Scaled zero() { return {1, -infinity<Real>}; }
  static Scaled one() { return {1, 0}; }

  [[gnu::always_inline]] static Scaled from_log(Real log_weight) {
    const auto reduced = detail::reduce(log_weight);
    return {detail::small_exp(reduced.remainder), reduced.exponent};
  }

  /// `number * 2^level`, for a normal, positive number. Zero needs the level minus infinity.
  [[gnu::always_inline]] static Scaled from(Real number, Real level = 0) {
    using F = detail::Format<Scalar<Real>>;
    using Bits = detail::Bits<Scalar<Real>>;
    const Real fraction = detail::map_bits(number, [](auto bits) {
      using Integer = decltype(bits);
      return (bits & Integer((Bits{1} << F::fraction_bits) - 1)) |
             Integer(std::bit_cast<Bits>(Scalar<Real>{1}));
    });
    const Real biased = detail::map_bits(number, [](auto bits) {
      return (bits >> F::fraction_bits) | decltype(bits)(std::bit_cast<Bits>(F::shifter));
    });
    return {fraction, (biased - (F::shifter + F::bias)) + level};
  }

  /// This over `2^level`, as an ordinary number: zero or infinity if that is out of range.
  [[gnu::always_inline]] Real relative_to(Real level) const {
    return mantissa * detail::power_of_two(exponent - level);
  }

  [[gnu::always_inline]] friend Scaled operator*(Scaled a, Scaled b) {
    return from(a.mantissa * b.mantissa, a.exponent + b.exponent);
  }

  friend Scaled operator/(Scaled a, Scaled b) {
    return from(a.mantissa / b.mantissa, a.exponent - b.exponent);
  }

  [[gnu::always_inline]] friend Scaled operator+(Scaled a, Scaled b) {
    const Real level = max(a.exponent, b.exponent);
    const Real finite = finite_level(level);
    return from(a.relative_to(finite) + b.relative_to(finite), level);
  }

  /// A level that can be subtracted from minus infinity without giving NaN.
  static Real finite_level(Real level) {
    return max(level, Real(std::numeric_limits<Scalar<Real>>::lowest()));
  }
};

template <std::floating_point Real>
double log(Scaled<Real> number) {
  return std::log(double{number.mantissa}) + (double{number.exponent} * std::numbers::ln2);
}

/// The nearest double, which may be zero or infinity.
template <std::floating_point Real>
double to_double(Scaled<Real> number) {
  return std::ldexp(double{number.mantissa},
                    static_cast<int>(min(max(number.exponent, -4096), 4096)));
}

/// Writes each weight's share of their sum. Returns false, and writes zeros, if all are zero.
template <std::floating_point Real>
bool normalise(std::span<const Scaled<Real>> weights, std::span<Real> shares) {
  Real level = std::numeric_limits<Real>::lowest();
  for (const auto& weight : weights) level = max(level, weight.exponent);
  Real sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += shares[i] = weights[i].relative_to(level);
  if (sum == 0) return false;
  for (Real& share : shares) share /= sum;
  return true;
}

/// In scientific notation, such as "3.1e-2060", with the digits that its logarithm carries.
template <std::floating_point Real>
std::string to_string(Scaled<Real> number) {
  if (number.exponent == -infinity<Real>) return "0";
  const long double decades =
      std::log10(static_cast<long double>(number.mantissa)) + (number.exponent * std::log10(2.0L));
  const long double power = std::floor(decades);
  const auto leading = static_cast<double>(std::pow(10.0L, decades - power));
  const auto spent = static_cast<int>(std::log10(std::abs(power) + 1));
  const std::string digits = fmt::format("{:.{}g}", leading, std::clamp(15 - spent, 1, 12));
  if (digits == "10" || digits == "1e+01") return fmt::format("1e{:.0f}", power + 1);
  return fmt::format("{}e{:.0f}", digits, power);
}

}  // namespace trellis
