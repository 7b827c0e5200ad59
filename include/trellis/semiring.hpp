#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <trellis/number.hpp>
#include <utility>

namespace trellis {

enum class Factor : std::uint8_t { initial, unary, pairwise, final };

/// Where a factor sits in its sequence. A pairwise factor joins `from` at `step` to `to` at
/// `step + 1`; the others have one state, which is both `from` and `to`.
struct Site {
  Factor factor;
  std::size_t step;
  std::size_t from;
  std::size_t to;
};

namespace detail {

template <class S>
struct FirstNumber {
  using Type = double;
};

template <template <class...> class S, Number N, class... Rest>
struct FirstNumber<S<N, Rest...>> {
  using Type = N;
};

template <class S>
struct LogWeight : FirstNumber<S> {};

template <class S>
  requires requires { typename S::LogWeight; }
struct LogWeight<S> {
  using Type = typename S::LogWeight;
};

}  // namespace detail

template <class S>
using ValueOf = typename S::Value;

/// What `lift` takes: the member type `LogWeight`, or else the first template argument if that is
/// a number, or else double.
template <class S>
using RealOf = typename detail::LogWeight<S>::Type;

template <class S>
concept LiftsWithSite = requires(const S& semiring, RealOf<S> log_weight, Site site) {
  { semiring.lift(log_weight, site) } -> std::convertible_to<ValueOf<S>>;
};

template <class S>
concept LiftsWithoutSite = requires(const S& semiring, RealOf<S> log_weight) {
  { semiring.lift(log_weight) } -> std::convertible_to<ValueOf<S>>;
};

/// What the engine computes with: the total of a chain is the `plus`, over all paths, of the
/// `times` of each path's lifted factors in order. The laws:
///
///   plus is associative and commutative, with identity zero()
///   times is associative, with identity one(), and need not commute
///   times distributes over plus on both sides, and zero() times anything is zero()
///   lift(-infinity) is zero()
///
/// `lift` may take a Site as well. The transitions are then lifted anew at every step, unless the
/// member `time_invariant` says that only unary factors depend on `site.step`.
template <class S>
concept Semiring = std::copy_constructible<S> && std::semiregular<typename S::Value> &&
                   requires(const S& semiring, const ValueOf<S>& a, const ValueOf<S>& b) {
                     { semiring.zero() } -> std::convertible_to<ValueOf<S>>;
                     { semiring.one() } -> std::convertible_to<ValueOf<S>>;
                     { semiring.plus(a, b) } -> std::convertible_to<ValueOf<S>>;
                     { semiring.times(a, b) } -> std::convertible_to<ValueOf<S>>;
                   } && (LiftsWithoutSite<S> || LiftsWithSite<S>);

/// Declares that `plus` returns one of its operands, so that one path achieves the total.
template <class S>
concept Selective = Semiring<S> && S::selective;

/// Declares that `times` keeps a strict preference strict: if `plus` selects a over a different b,
/// then it selects a times c over a different b times c, on either side, unless c is zero().
template <class S>
concept StrictlyMonotone = Selective<S> && S::strictly_monotone;

/// Declares that `times` commutes.
template <class S>
concept Commutative = Semiring<S> && S::commutative;

/// Has the hooks with which the engine keeps messages near one(), so that neither a million steps
/// nor an outlier costs digits:
///
///   level(a)       the logarithm, in any base, of the size of a: minus infinity for zero()
///   divide(a, b)   undoes times(a, b), where b is not zero()
///   scale_of(a)    optional: the part of a to divide by, where a itself does not commute
template <class S>
concept Rescalable = Semiring<S> && requires(const S& semiring, const ValueOf<S>& a) {
  { semiring.level(a) } -> std::convertible_to<RealOf<S>>;
  { semiring.divide(a, a) } -> std::convertible_to<ValueOf<S>>;
};

/// Has a cheaper stand-in for the K-by-K part of a step:
///
///   linear()           a semiring on ordinary numbers, whose `size(x)` shows underflow
///   lower(a, level)    a, divided by the size that `level` stands for, as such a number: zero or
///                      infinity if it is out of range
///   raise(x, level)    the way back
///   lift_lowered(w)    optional: a quicker lower(lift(w), 0). With it, a stand-in of several
///                      numbers, whose plus adds them one by one, may run a whole sweep.
///   lowers_to_weight   optional: a static bool, true if that is exp(w)
///
/// The engine redoes every sum that comes near underflow, with its terms lowered relative to the
/// largest. A term of weight zero is then lowered by the level infinity, which must give zero.
template <class S>
concept Linearisable =
    Rescalable<S> && requires(const S& semiring, const ValueOf<S>& a, RealOf<S> level) {
      { semiring.linear().size(semiring.lower(a, level)) } -> std::convertible_to<RealOf<S>>;
      { semiring.raise(semiring.lower(a, level), level) } -> std::convertible_to<ValueOf<S>>;
    };

/// Lifts one factor, with its site if the semiring asks for that.
template <Semiring S>
ValueOf<S> lift(const S& semiring, RealOf<S> log_weight, const Site& site) {
  if constexpr (LiftsWithSite<S>) {
    if (log_weight == -infinity<RealOf<S>>) return semiring.zero();
    return semiring.lift(log_weight, site);
  } else {
    return semiring.lift(log_weight);
  }
}

/// Whether equal transitions lift to equal values at every step.
template <Semiring S>
constexpr bool time_invariant(const S& semiring) {
  if constexpr (requires { bool{semiring.time_invariant}; }) return semiring.time_invariant;
  return !LiftsWithSite<S>;
}

/// sum + a * b, by the semiring's own `multiply_add` if it has one.
template <class S>
[[gnu::always_inline]] inline ValueOf<S> multiply_add(const S& semiring, const ValueOf<S>& a,
                                                      const ValueOf<S>& b, ValueOf<S> sum) {
  if constexpr (requires { semiring.multiply_add(a, b, std::move(sum)); }) {
    return semiring.multiply_add(a, b, std::move(sum));
  } else {
    return semiring.plus(std::move(sum), semiring.times(a, b));
  }
}

}  // namespace trellis
