#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <limits>
#include <trellis/isa.hpp>
#include <trellis/number.hpp>
#include <type_traits>

// GCC 12 finds uninitialised variables in its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#pragma GCC diagnostic pop

namespace trellis {
namespace detail {

// Not avx512bw, whose `select` in xsimd 8 does not compile without optimisation.
#ifdef __x86_64__
template <Isa isa>
using Architecture =
    std::conditional_t<isa == Isa::avx512, xsimd::avx512dq,
                       std::conditional_t<isa == Isa::avx2, xsimd::fma3<xsimd::avx2>, xsimd::sse2>>;
#else
template <Isa isa>
using Architecture = xsimd::default_arch;
#endif

}  // namespace detail

/// One truth value for each lane. It never converts to bool, as `if` or `?:` would send every
/// lane down the same branch: use `select(mask, a, b)`.
template <std::floating_point Real, Isa isa>
struct Mask {
  xsimd::batch_bool<Real, detail::Architecture<isa>> bits;

  operator bool() const = delete;  // Lanes may disagree: use select(mask, a, b), any or all.

  friend Mask operator&&(Mask a, Mask b) { return {a.bits & b.bits}; }
  friend Mask operator||(Mask a, Mask b) { return {a.bits | b.bits}; }
  friend Mask operator!(Mask a) { return {~a.bits}; }
};

/// A SIMD register that behaves as a number. A scalar converts to it by filling every lane.
template <std::floating_point Real, Isa isa>
struct Lanes {
  using Register = xsimd::batch<Real, detail::Architecture<isa>>;
  using Condition = Mask<Real, isa>;
  Register numbers;

  Lanes() = default;
  explicit Lanes(Register all) : numbers(all) {}
  template <Arithmetic A>
  Lanes(A each) : numbers(static_cast<Real>(each)) {}

  static Lanes load(const Real* from) { return Lanes(Register::load_unaligned(from)); }

  friend Lanes operator-(Lanes a) { return a * -1; }
  friend Lanes operator+(Lanes a, Lanes b) { return Lanes(a.numbers + b.numbers); }
  friend Lanes operator-(Lanes a, Lanes b) { return Lanes(a.numbers - b.numbers); }
  friend Lanes operator*(Lanes a, Lanes b) { return Lanes(a.numbers * b.numbers); }
  friend Lanes operator/(Lanes a, Lanes b) { return Lanes(a.numbers / b.numbers); }
  friend Lanes& operator+=(Lanes& a, Lanes b) { return a = a + b; }
  friend Lanes& operator-=(Lanes& a, Lanes b) { return a = a - b; }
  friend Lanes& operator*=(Lanes& a, Lanes b) { return a = a * b; }
  friend Lanes& operator/=(Lanes& a, Lanes b) { return a = a / b; }

  friend Condition operator==(Lanes a, Lanes b) { return {a.numbers == b.numbers}; }
  friend Condition operator!=(Lanes a, Lanes b) { return !(a == b); }
  friend Condition operator<(Lanes a, Lanes b) { return {a.numbers < b.numbers}; }
  friend Condition operator<=(Lanes a, Lanes b) { return {a.numbers <= b.numbers}; }
  friend Condition operator>(Lanes a, Lanes b) { return b < a; }
  friend Condition operator>=(Lanes a, Lanes b) { return b <= a; }
};

template <std::floating_point Real, Isa isa>
struct NumberTraits<Lanes<Real, isa>> {
  using Scalar = Real;
  static constexpr std::size_t width = Lanes<Real, isa>::Register::size;
};

/// The number type of an instruction set: Real itself on the scalar route.
template <std::floating_point Real, Isa isa>
using NumberOn = std::conditional_t<isa == Isa::scalar, Real, Lanes<Real, isa>>;

template <std::floating_point Real, Isa isa>
Lanes<Real, isa> select(Mask<Real, isa> condition, std::type_identity_t<Lanes<Real, isa>> if_true,
                        std::type_identity_t<Lanes<Real, isa>> if_false) {
  return Lanes<Real, isa>(xsimd::select(condition.bits, if_true.numbers, if_false.numbers));
}

template <std::floating_point Real, Isa isa>
Lanes<Real, isa> multiply_add(Lanes<Real, isa> a, Lanes<Real, isa> b, Lanes<Real, isa> c) {
#ifdef __AVX512F__
  // Here xsimd 8 leaves it to the optimiser to fuse the two, which Clang's does not.
  if constexpr (isa == Isa::avx512 && std::same_as<Real, double>) {
    return Lanes<Real, isa>(_mm512_fmadd_pd(a.numbers, b.numbers, c.numbers));
  } else if constexpr (isa == Isa::avx512) {
    return Lanes<Real, isa>(_mm512_fmadd_ps(a.numbers, b.numbers, c.numbers));
  }
#endif
  return Lanes<Real, isa>(xsimd::fma(a.numbers, b.numbers, c.numbers));
}

template <std::floating_point Real, Isa isa>
bool any(Mask<Real, isa> condition) {
  return xsimd::any(condition.bits);
}

template <std::floating_point Real, Isa isa>
bool all(Mask<Real, isa> condition) {
  return xsimd::all(condition.bits);
}

template <std::floating_point Real, Isa isa>
void store(Real* numbers, Lanes<Real, isa> value) {
  value.numbers.store_unaligned(numbers);
}

// These must be overloads in the namespace, so that `trellis::exp(x)` finds them too.
#define TRELLIS_LANEWISE_UNARY(name)                 \
  template <std::floating_point Real, Isa isa>       \
  Lanes<Real, isa> name(Lanes<Real, isa> x) {        \
    return Lanes<Real, isa>(xsimd::name(x.numbers)); \
  }
#define TRELLIS_LANEWISE_BINARY(name)                             \
  template <std::floating_point Real, Isa isa>                    \
  Lanes<Real, isa> name(Lanes<Real, isa> a, Lanes<Real, isa> b) { \
    return Lanes<Real, isa>(xsimd::name(a.numbers, b.numbers));   \
  }                                                               \
  template <std::floating_point Real, Isa isa, Arithmetic A>      \
  Lanes<Real, isa> name(Lanes<Real, isa> a, A b) {                \
    return name(a, Lanes<Real, isa>(b));                          \
  }                                                               \
  template <std::floating_point Real, Isa isa, Arithmetic A>      \
  Lanes<Real, isa> name(A a, Lanes<Real, isa> b) {                \
    return name(Lanes<Real, isa>(a), b);                          \
  }
TRELLIS_LANEWISE_UNARY(abs)
TRELLIS_LANEWISE_UNARY(exp)
TRELLIS_LANEWISE_UNARY(expm1)
TRELLIS_LANEWISE_UNARY(log)
TRELLIS_LANEWISE_UNARY(log1p)
TRELLIS_LANEWISE_UNARY(sqrt)
TRELLIS_LANEWISE_BINARY(max)
TRELLIS_LANEWISE_BINARY(min)
#undef TRELLIS_LANEWISE_UNARY
#undef TRELLIS_LANEWISE_BINARY

/// Exactly a + b, but by the fused multiplier, which some CPUs run beside the unit that takes
/// maxima.
template <Number N>
N sum_on_multiplier(N a, N b) {
#if defined(__x86_64__) && defined(__FMA__)
  if constexpr (width_of<N> * sizeof(Scalar<N>) > 16) {
    typename N::Register::register_type one = N(1).numbers;
    asm("" : "+v"(one));  // Or the compiler turns it back into an addition.
    return multiply_add(a, N(one), b);
  }
#endif
  return a + b;
}

namespace detail {

template <std::floating_point Real, Isa isa, class Function>
Lanes<Real, isa> map_bits(Lanes<Real, isa> value, Function function) {
  using Integers = xsimd::batch<Bits<Real>, Architecture<isa>>;
  return std::bit_cast<Lanes<Real, isa>>(function(std::bit_cast<Integers>(value)));
}

}  // namespace detail
}  // namespace trellis

/// Without this, `std::numeric_limits<Real>::infinity()` in a semiring would be zero in lanes.
template <std::floating_point Real, trellis::Isa isa>
struct std::numeric_limits<trellis::Lanes<Real, isa>> : std::numeric_limits<Real> {};
