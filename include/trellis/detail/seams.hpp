#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/pack.hpp>
#include <trellis/detail/rescaling.hpp>
#include <trellis/semiring.hpp>
#include <utility>

namespace trellis::detail {

/// A semiring whose sweep over a long sequence may be cut into pieces.
template <class S>
concept Cuttable = Rescalable<S> && Commutative<S> && Flat<ValueOf<S>, RealOf<S>>;

/// The numbers by which two flat values are compared. A semiring whose fields are not on an
/// additive scale, as log-weights and means are, gives them by a member `coordinates`.
template <Semiring S>
auto coordinates(const S& semiring, const ValueOf<S>& value) {
  if constexpr (requires { semiring.coordinates(value); }) {
    return semiring.coordinates(value);
  } else {
    return fields_of<RealOf<S>>(value);
  }
}

/// What a sweep over one window found: what arrived where it meets its neighbours, and the factor
/// by which the scale grew between them. In the last piece, that includes the closing sum.
template <Semiring S>
struct Piece {
  Buffer<ValueOf<S>> left;
  Buffer<ValueOf<S>> right;
  ValueOf<S> gain;
};

/// If two messages are proportional to within rounding, in every state however unlikely, returns
/// the first over the second.
template <Cuttable S>
std::optional<ValueOf<S>> proportion(const S& semiring, const Buffer<ValueOf<S>>& a,
                                     const Buffer<ValueOf<S>>& b) {
  using Real = RealOf<S>;
  const auto level = [&](const ValueOf<S>& value) -> Real { return semiring.level(value); };
  const auto is_zero = [&](const ValueOf<S>& value) { return level(value) == -infinity<Real>; };
  const auto close = [](Real x, Real y) {
    // Rounding builds up over the steps between rescales, on numbers as large as the range.
    constexpr Real noise = level_range<Real> * rescale_period<Real>;
    return abs(x - y) <= std::numeric_limits<Real>::epsilon() * (noise + (8 * min(abs(x), abs(y))));
  };
  const auto pivot = static_cast<std::size_t>(std::ranges::max_element(a, {}, level) - a.begin());
  if (is_zero(a[pivot]) || is_zero(b[pivot])) return std::nullopt;
  for (std::size_t state = 0; state < a.size(); ++state) {
    if (is_zero(a[state]) && is_zero(b[state])) continue;
    if (!std::ranges::equal(coordinates(semiring, semiring.divide(a[state], a[pivot])),
                            coordinates(semiring, semiring.divide(b[state], b[pivot])), close)) {
      return std::nullopt;
    }
  }
  return semiring.divide(a[pivot], b[pivot]);
}

/// Appends the next piece, if its messages took up where the last ones left off.
template <Cuttable S>
bool join_pieces(const S& semiring, Piece<S>& so_far, const Piece<S>& next) {
  const auto ratio = proportion(semiring, so_far.right, next.left);
  if (!ratio) return false;
  so_far.gain = semiring.times(so_far.gain, semiring.times(*ratio, next.gain));
  so_far.right = next.right;
  return true;
}

}  // namespace trellis::detail
