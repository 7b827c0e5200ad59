#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__
#error "Trellis needs infinities and exact rounding: build without -ffast-math"
#endif

namespace trellis {

/// What the engine knows about a number type. lanes.hpp specialises it for SIMD registers.
template <class T>
struct NumberTraits {};

template <std::floating_point Real>
struct NumberTraits<Real> {
  using Scalar = Real;
  static constexpr std::size_t width = 1;
};

/// A floating-point number, or a register of them. Both have the operations in this header,
/// spelled alike, so code written over a Number runs on either.
template <class T>
concept Number = requires { typename NumberTraits<T>::Scalar; };

template <Number N>
using Scalar = typename NumberTraits<N>::Scalar;

template <Number N>
inline constexpr std::size_t width_of = NumberTraits<N>::width;

template <Number N>
inline constexpr Scalar<N> infinity = std::numeric_limits<Scalar<N>>::infinity();

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

using std::abs;
using std::exp;
using std::expm1;
using std::log;
using std::log1p;
using std::sqrt;

template <Arithmetic A, Arithmetic B>
constexpr std::common_type_t<A, B> select(bool condition, A if_true, B if_false) {
  return condition ? if_true : if_false;
}

template <Arithmetic A, Arithmetic B>
constexpr std::common_type_t<A, B> max(A a, B b) {
  return a > b ? a : b;
}

template <Arithmetic A, Arithmetic B>
constexpr std::common_type_t<A, B> min(A a, B b) {
  return a < b ? a : b;
}

/// a * b + c, in one instruction where there is one.
template <std::floating_point Real>
constexpr Real multiply_add(Real a, Real b, Real c) {
  return (a * b) + c;
}

constexpr bool any(bool condition) { return condition; }
constexpr bool all(bool condition) { return condition; }

/// Reads `width_of<N>` numbers, at any alignment.
template <Number N>
N load(const Scalar<N>* numbers) {
  if constexpr (width_of<N> == 1) {
    return *numbers;
  } else {
    return N::load(numbers);
  }
}

template <std::floating_point Real>
void store(Real* numbers, Real value) {
  *numbers = value;
}

namespace detail {

template <std::floating_point Real>
using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

/// Applies an integer function to the representation of a number.
template <std::floating_point Real, class Function>
Real map_bits(Real value, Function function) {
  return std::bit_cast<Real>(function(std::bit_cast<Bits<Real>>(value)));
}

}  // namespace detail
}  // namespace trellis
