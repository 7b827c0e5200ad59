#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <trellis/detail/shuffle.hpp>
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

/// The first terms of a polynomial within rounding of exp(x) for |x| up to ln(2) / (2 parts). The
/// next terms of Taylor's series are traded for lower ones by subtracting Chebyshev polynomials.
template <std::floating_point Real, int count, int parts = 1>
inline constexpr auto exp_terms = [] {
  std::array<long double, count + 2> taylor{1};
  for (std::size_t n = 1; n < taylor.size(); ++n) taylor[n] = taylor[n - 1] / n;
  constexpr long double reach = std::numbers::ln2_v<long double> / (2 * parts);
  for (const int degree : {count + 1, count}) {
    long double term = taylor[degree];
    for (int n = degree; n >= 2; n -= 2) {
      term *= -reach * reach * n * (n - 1) / ((degree * degree) - ((n - 2) * (n - 2)));
      taylor[n - 2] -= term;
    }
  }
  std::array<Real, count> terms{};
  for (std::size_t n = 0; n < terms.size(); ++n) terms[n] = static_cast<Real>(taylor[n]);
  return terms;
}();

/// exp(x) for |x| up to ln(2) / 2, in groups of four terms so that few operations wait on each
/// other.
template <Number N>
[[gnu::always_inline]] inline N small_exp(N x) {
  constexpr auto terms = exp_terms < Scalar<N>, sizeof(Scalar<N>) == 4 ? 8 : 12 > ;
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

/// The bits of 2^(j / 16), less those of 1 + j / 16.
inline constexpr auto sixteenths = [] {
  std::array<double, 16> table{};
  for (std::size_t j = 0; j < table.size(); ++j) {
    long double power = 1;
    for (int n = 24; n > 0; --n)
      power = 1 + (power * j * std::numbers::ln2_v<long double> / 16 / n);
    table[j] =
        std::bit_cast<double>(std::bit_cast<std::uint64_t>(static_cast<double>(power)) -
                              std::bit_cast<std::uint64_t>(1.0) - (j << 48U) + (1ULL << 62U));
  }
  return table;
}();

/// exp(x) within the normal range. Looking up the sixteenth of an octave halves the polynomial.
template <Number N>
[[gnu::always_inline]] inline N tabulated_exp(N x) {
  // The table's entries carry 2^62, so that they are ordinary numbers, and this takes it off.
  constexpr double rounder = (1.5 * Format<double>::shifter / 16) + Format<double>::bias - 1024;
  constexpr auto terms = exp_terms<double, 7, 16>;
  const N code = multiply_add(x, N(std::numbers::log2e), N(rounder));
  const N remainder = multiply_add(code - rounder, N(-std::numbers::ln2), x);
  const N power = map_bits(code, [&](auto bits) {
    return (bits << 48) + std::bit_cast<decltype(bits)>(look_up(sixteenths.data(), code));
  });
  N sum = terms.back();
#pragma GCC unroll 8
  for (std::size_t n = terms.size() - 1; n > 0; --n) {
    sum = multiply_add(sum, remainder, N(terms[n - 1]));
  }
  return sum * power;
}

/// exp(x). At or beyond the edge of the normal range it is infinity, or next to zero.
template <Number N>
[[gnu::always_inline]] inline N normal_exp(N x) {
  using F = Format<Scalar<N>>;
  constexpr auto ln2 = std::numbers::ln2_v<Scalar<N>>;
  x = min(max(x, N(-F::bias * ln2)), N((F::bias + 1) * ln2));
  if constexpr (lookup_size<N> == sixteenths.size()) {
    return tabulated_exp(x);
  } else {
    const Reduced<N> reduced(x);
    return small_exp(reduced.remainder) * bounded_power_of_two(reduced.exponent);
  }
}

/// Reduces any log-weight. A huge one has no digits left for a remainder, and minus infinity none.
template <Number N>
[[gnu::always_inline]] inline Reduced<N> reduce(N log_weight) {
  Reduced<N> reduced(log_weight);
  reduced.remainder = select(abs(reduced.remainder) < Scalar<N>{0.5}, reduced.remainder, N(0));
  return reduced;
}

}  // namespace trellis::detail
