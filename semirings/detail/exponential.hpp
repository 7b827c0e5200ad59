#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <trellis/lanes.hpp>
#include <trellis/number.hpp>

// The exponential in its two parts, a power of two and a factor near 1, which Scaled keeps apart.
namespace trellis::detail {

/// The binary format of a floating-point type.
template <std::floating_point Real>
struct Format {
  static constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr Real bias = std::numeric_limits<Real>::max_exponent - 1;
  /// Added to a small integer, puts it in the lowest bits.
  static constexpr Real shifter = Bits<Real>{1} << fraction_bits;
};

/// 2^exponent, for a whole exponent from -bias, which gives zero, to bias + 1, which gives
/// infinity.
template <Number N>
[[gnu::always_inline]] inline N bounded_power_of_two(N exponent) {
  using F = Format<Scalar<N>>;
  return map_bits(exponent + (F::shifter + F::bias),
                  [](auto bits) { return bits << F::fraction_bits; });
}

/// The same for any whole exponent.
template <Number N>
[[gnu::always_inline]] inline N power_of_two(N exponent) {
  using F = Format<Scalar<N>>;
  return bounded_power_of_two(min(max(exponent, N(-F::bias)), N(F::bias + 1)));
}

/// The coefficients of a polynomial within rounding of exp(x) for |x| up to ln(2) / 2. In double,
/// Taylor's two highest terms are traded for lower ones by subtracting Chebyshev polynomials.
template <std::floating_point Real>
inline constexpr auto exp_terms = [] {
  std::array<long double, 14> taylor{1};
  for (std::size_t n = 1; n < taylor.size(); ++n) taylor[n] = taylor[n - 1] / n;
  constexpr long double reach = std::numbers::ln2_v<long double> / 2;
  for (const int degree : {13, 12}) {
    long double term = taylor[degree];
    for (int n = degree; n >= 2; n -= 2) {
      term *= -reach * reach * n * (n - 1) / ((degree * degree) - ((n - 2) * (n - 2)));
      taylor[n - 2] -= term;
    }
  }
  std::array<Real, sizeof(Real) == 4 ? 8 : 12> terms{};
  for (std::size_t n = 0; n < terms.size(); ++n) terms[n] = static_cast<Real>(taylor[n]);
  return terms;
}();

/// That polynomial, in groups of four terms so that few operations wait on each other.
template <Number N>
[[gnu::always_inline]] inline N small_exp(N x) {
  constexpr auto terms = exp_terms<Scalar<N>>;
  const N square = x * x;
  const auto cubic = [&](std::size_t n) {
    return multiply_add(multiply_add(N(terms[n + 3]), x, N(terms[n + 2])), square,
                        multiply_add(N(terms[n + 1]), x, N(terms[n])));
  };
  N sum = cubic(terms.size() - 4);
  if constexpr (terms.size() > 8) sum = multiply_add(sum, square * square, cubic(4));
  return multiply_add(sum, square * square, cubic(0));
}

/// A log-weight as `exponent * ln 2 + remainder`, with a whole exponent.
template <Number N>
struct Reduced {
  N exponent;
  N remainder;

  [[gnu::always_inline]] explicit Reduced(N log_weight) {
    using Real = Scalar<N>;
    constexpr Real rounder = Real{1.5} * Format<Real>::shifter;
    // ln 2 in two parts, the first short enough for its multiples to be exact.
    constexpr Real unit = Bits<Real>{1} << (Format<Real>::fraction_bits / 2);
    constexpr Real high = static_cast<Real>(static_cast<int>(std::numbers::ln2 * unit)) / unit;
    constexpr auto low = static_cast<Real>(std::numbers::ln2_v<long double> - high);
    exponent = multiply_add(log_weight, N(std::numbers::log2e_v<Real>), N(rounder)) - rounder;
    remainder = multiply_add(exponent, N(-low), multiply_add(exponent, N(-high), log_weight));
  }
};

/// exp(x), or zero or infinity where that is at or beyond the edge of the normal range.
template <Number N>
[[gnu::always_inline]] inline N normal_exp(N x) {
  using F = Format<Scalar<N>>;
  constexpr auto ln2 = std::numbers::ln2_v<Scalar<N>>;
  const Reduced<N> reduced(min(max(x, N(-F::bias * ln2)), N((F::bias + 1) * ln2)));
  return small_exp(reduced.remainder) * bounded_power_of_two(reduced.exponent);
}

/// Reduces any log-weight. A huge one has no digits left for a remainder, and minus infinity none.
template <Number N>
[[gnu::always_inline]] inline Reduced<N> reduce(N log_weight) {
  Reduced<N> reduced(log_weight);
  reduced.remainder = select(abs(reduced.remainder) < Scalar<N>{0.5}, reduced.remainder, N(0));
  return reduced;
}

}  // namespace trellis::detail
