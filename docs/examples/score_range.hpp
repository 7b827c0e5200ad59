#pragma once

#include <trellis/lanes.hpp>
#include <trellis/semiring.hpp>

/// The scores of the best and the worst feasible path.
template <trellis::Number Real = double>
struct ScoreRange {
  struct Value {
    Real best, worst;
  };
  static constexpr auto inf = trellis::infinity<Real>;

  Value zero() const { return {-inf, inf}; }
  Value one() const { return {0, 0}; }
  Value plus(Value a, Value b) const {
    return {trellis::max(a.best, b.best), trellis::min(a.worst, b.worst)};
  }
  Value times(Value a, Value b) const { return {a.best + b.best, a.worst + b.worst}; }
  Value lift(Real w) const { return {w, trellis::select(w > -inf, w, Real(inf))}; }
};
static_assert(trellis::Semiring<ScoreRange<>>);
