#pragma once

#include <trellis/detail/pack.hpp>
#include <trellis/rebind.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/parts.hpp>

// A slot is a struct with one field, for a value of the semiring `Ring`. To rebind a part, it
// has `For<Other>`: the same slot for another semiring.
namespace trellis::detail {

/// A semiring, and the slot that its values have in a Record.
template <class Slot>
struct Part {
  using S = typename Slot::Ring;
  using Real = RealOf<S>;

  S semiring;

  static const ValueOf<S>& in(const Slot& record) {
    const auto& [value] = record;
    return value;
  }

  template <Number N>
  auto rebind() const {
    return Part<typename Slot::template For<Rebound<S, N>>>{trellis::rebind<N>(semiring)};
  }

  // A part that cannot be rescaled, or is zero, has no level and the scale one().
  Real level([[maybe_unused]] const Slot& a) const {
    if constexpr (Rescalable<S>) return semiring.level(in(a));
    return -infinity<Real>;
  }
  Slot scale_of([[maybe_unused]] const Slot& a) const {
    const ValueOf<S> one = semiring.one();
    if constexpr (Rescalable<S>) {
      return {blend(level(a) > -infinity<Real>, detail::scale_of(semiring, in(a)), one)};
    }
    return {one};
  }
  Slot divide(const Slot& a, [[maybe_unused]] const Slot& scale) const {
    if constexpr (Rescalable<S>) return {semiring.divide(in(a), in(scale))};
    return a;
  }
};

/// An aggregate, so it is flat if its parts are.
template <class... Slots>
struct Record : Slots... {
  bool operator==(const Record& other) const
    requires((HasEquality<typename Slots::Ring> && width_of<RealOf<typename Slots::Ring>> == 1) &&
             ...)
  {
    return (same_value<typename Slots::Ring>(Part<Slots>::in(*this), Part<Slots>::in(other)) &&
            ...);
  }
};

}  // namespace trellis::detail
