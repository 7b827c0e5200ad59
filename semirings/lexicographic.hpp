#pragma once

#include <trellis/detail/pack.hpp>
#include <trellis/rebind.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/product.hpp>
#include <utility>

namespace trellis {
namespace detail {

template <Semiring S>
struct FirstSlot {
  using Ring = S;
  ValueOf<S> first{};
};

template <Semiring S>
struct SecondSlot {
  using Ring = S;
  ValueOf<S> second{};
};

/// `same_value`, with an answer for each lane.
template <Semiring S>
auto same_in_lanes(const ValueOf<S>& a, const ValueOf<S>& b) {
  if constexpr (width_of<RealOf<S>> == 1) {
    return same_value<S>(a, b);
  } else {
    return same_lanes<RealOf<S>>(a, b);
  }
}

}  // namespace detail

/// The best value of First, and the total in Second over the paths that tie for it: values have
/// the members `first` and `second`. `Lexicographic(MaxPlus<>{}, Counting<>{})` counts the best
/// paths. A tie is exact equality, after rounding.
template <Semiring First, Semiring Second>
class Lexicographic : public Product<detail::FirstSlot<First>, detail::SecondSlot<Second>> {
  static constexpr bool first_ranks = StrictlyMonotone<First>;
  static_assert(first_ranks,
                "the first semiring of a lexicographic pair must be selective and "
                "strictly_monotone, or times would not distribute over plus");
  using Pair = Product<detail::FirstSlot<First>, detail::SecondSlot<Second>>;

 public:
  using typename Pair::Value;
  static constexpr bool selective = Selective<Second>;
  static constexpr bool strictly_monotone = StrictlyMonotone<Second>;

  explicit Lexicographic(First first = {}, Second second = {})
      : Pair({std::move(first)}, {std::move(second)}) {}

  template <Number N>
  Lexicographic<Rebound<First, N>, Rebound<Second, N>> rebind() const {
    return Lexicographic<Rebound<First, N>, Rebound<Second, N>>(trellis::rebind<N>(ranking()),
                                                                trellis::rebind<N>(on_ties()));
  }

  Value plus(const Value& a, const Value& b) const {
    const ValueOf<First> best = ranking().plus(a.first, b.first);
    const ValueOf<Second> nothing = on_ties().zero();
    const auto if_best = [&](const Value& x) {
      return detail::blend(detail::same_in_lanes<First>(x.first, best), x.second, nothing);
    };
    return {{best}, {on_ties().plus(if_best(a), if_best(b))}};
  }

 private:
  const First& ranking() const { return this->template semiring<0>(); }
  const Second& on_ties() const { return this->template semiring<1>(); }
};

}  // namespace trellis
