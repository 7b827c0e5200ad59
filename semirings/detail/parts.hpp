#pragma once

#include <concepts>
#include <trellis/detail/pack.hpp>
#include <trellis/detail/seams.hpp>
#include <trellis/rebind.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/elementwise.hpp>
#include <vector>

// What combinators and the kit ask of the semirings that they are given.
namespace trellis::detail {

/// `same_value` works.
template <class S>
concept HasEquality = std::equality_comparable<ValueOf<S>> || Flat<ValueOf<S>, RealOf<S>>;

/// Values can be read as lists of numbers.
template <class S>
concept HasCoordinates = requires(const S& semiring, const ValueOf<S>& a) {
  semiring.coordinates(a);
} || Flat<ValueOf<S>, RealOf<S>> || Arithmetic<ValueOf<S>>;

template <Semiring S>
bool is_zero(const S& semiring, const ValueOf<S>& a) {
  if constexpr (Rescalable<S>) {
    return semiring.level(a) == -infinity<RealOf<S>>;
  } else if constexpr (HasEquality<S>) {
    return same_value<S>(a, semiring.zero());
  } else {
    return false;
  }
}

/// Whatever else a zero holds, such as the mean of no paths, is left out.
template <HasCoordinates S>
void append_coordinates(std::vector<double>& numbers, const S& semiring, const ValueOf<S>& a) {
  if constexpr (Arithmetic<ValueOf<S>> && !requires { semiring.coordinates(a); }) {
    append_numbers(numbers, a);
  } else {
    const ValueOf<S> zero = semiring.zero();
    append_numbers(numbers, detail::coordinates(semiring, is_zero(semiring, a) ? zero : a));
  }
}

/// The part of `a` that the engine would divide by.
template <Rescalable S>
ValueOf<S> scale_of(const S& semiring, const ValueOf<S>& a) {
  if constexpr (requires { semiring.scale_of(a); }) {
    return semiring.scale_of(a);
  } else {
    return a;
  }
}

template <Number N>
N or_zero(N level) {
  return select(level > -infinity<N>, level, N(0));
}

/// The level of a value with several parts: it strays when any of theirs does, and is minus
/// infinity only when all are.
template <Number N, std::same_as<N>... More>
N joint_level(N first, More... more) {
  N highest = first;
  ((highest = max(highest, more)), ...);
  return select(highest > -infinity<N>, (or_zero(first) + ... + or_zero(more)), highest);
}

}  // namespace trellis::detail
