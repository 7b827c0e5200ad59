#pragma once

#include <trellis/lanes.hpp>
#include <trellis/semiring.hpp>

namespace trellis::detail {

/// Max-plus that remembers which state the best path's last move came from, the lowest in a tie.
template <Number Real = double>
struct BestMove {
  struct Value {
    Real score;
    Real from;  ///< Negative if there has been no move.
  };
  static constexpr bool time_invariant = true;

  Value zero() const { return {-infinity<Real>, -1}; }
  Value one() const { return {0, -1}; }
  Value plus(Value a, Value b) const {
    const auto second = b.score > a.score || (b.score == a.score && b.from < a.from);
    return {max(a.score, b.score), select(second, b.from, a.from)};
  }
  Value times(Value a, Value b) const {
    return {a.score + b.score, select(b.from < 0, a.from, b.from)};
  }
  Value lift(Real log_weight, Site site) const {
    return {log_weight, site.factor == Factor::pairwise ? static_cast<Real>(site.from) : Real(-1)};
  }

  Real level(Value a) const { return a.score; }
  Value scale_of(Value a) const { return {a.score, -1}; }
  Value divide(Value a, Value scale) const { return {a.score - scale.score, a.from}; }
};
static_assert(Rescalable<BestMove<>>);

}  // namespace trellis::detail
