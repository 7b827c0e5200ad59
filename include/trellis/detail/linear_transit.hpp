#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/inline.hpp>
#include <trellis/detail/kernel.hpp>
#include <trellis/detail/panel_reader.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/semiring.hpp>

namespace trellis::detail {

/// Above this, terms lost to underflow cannot have changed a sum, if no factor is above 1.
template <std::floating_point Real>
inline constexpr Real safe_sum =
    std::numeric_limits<Real>::min() / std::numeric_limits<Real>::epsilon() * (1ULL << 20);

/// A message times the transitions, in the stand-in of a Linearisable semiring. The message is
/// lowered once for all the sums, and one that comes near underflow is redone at its own level.
template <class L, bool flipped>
class LinearTransit {
  using Real = typename L::Real;
  using N = typename L::N;
  using Pack = typename L::Pack;
  using Ring = typename L::PackRing;
  using Matrix = Transitions<typename L::Shared>;
  using LinearPack = typename LinearValue<Ring>::Type;

 public:
  TRELLIS_IN_STEP void run(const Ring& ring, const Matrix& matrix, std::span<const Pack> message,
                           Pack* arriving) {
    if (behind_) {
      for (const Panel& panel : matrix.pattern().panels) {
        for (std::size_t i = 0; i < panel.width; ++i) {
          arriving[panel.first + i] = levelled_sum(ring, matrix, message.data(), panel, i);
        }
      }
      return;
    }
    const N floor = lower(ring, message);
    std::size_t redone = 0;
    for (const Panel& panel : matrix.pattern().panels) {
      std::array<N, L::block> sizes;
      bool safe = true;
      with_width<L::block>(panel.width, [&]<std::size_t width>() TRELLIS_IN_STEP {
        safe = all(multiply<width>(ring, matrix, panel, arriving, sizes.data()) >= floor);
      });
      if (!safe) [[unlikely]] {
        redone += redo(ring, matrix, message.data(), panel, sizes.data(), floor, arriving);
      }
    }
    behind_ = 4 * redone > 3 * matrix.output_packs() || (redone > 0 && matrix.pattern().sparse);
  }

  /// Once states have fallen behind, every sum is taken at its own level until this is called.
  void try_again() { behind_ = false; }

 private:
  /// Returns the least safe sum: a large message magnifies what the lowered transitions lost.
  TRELLIS_IN_STEP N lower(const Ring& ring, std::span<const Pack> message) {
    make_room(lowered_, message.size());
    LinearPack* const lowered = lowered_.data();
    N largest = 1;
    for (std::size_t i = 0; i < message.size(); ++i) {
      const LinearPack pack = ring.lower(message[i], N(0));
      largest = max(largest, N(ring.linear().size(pack)));
      lowered[i] = pack;
    }
    return safe_sum<Real> * L::highest(largest);
  }

  /// Returns the least of the sizes.
  template <std::size_t width>
  TRELLIS_IN_STEP N multiply(const Ring& ring, const Matrix& matrix, const Panel& panel,
                             Pack* arriving, N* sizes) const {
    using LinearScalar = typename LinearValue<typename L::Ring>::Type;
    const auto linear = ring.linear();
    const auto sums = read_panel<L, LinearScalar>(lowered_.data(), matrix.linear_weights(),
                                                  matrix.pattern(), panel, width)
                          .template product<width, flipped>(linear);
    const auto* const levels = matrix.levels() + panel.first;
    arriving += panel.first;
    N least = infinity<Real>;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) {
      const N size = linear.size(sums[i]);
      arriving[i] = ring.raise(sums[i], N(levels[i]));
      sizes[i] = size;
      least = min(least, size);
    }
    return least;
  }

  [[gnu::noinline, gnu::flatten]] static std::size_t redo(const Ring& ring, const Matrix& matrix,
                                                          const Pack* message, const Panel& panel,
                                                          const N* sizes, N floor, Pack* arriving) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < panel.width; ++i) {
      const auto unsafe = sizes[i] < floor;
      if (!any(unsafe)) continue;
      Pack& sum = arriving[panel.first + i];
      sum = blend(unsafe, levelled_sum(ring, matrix, message, panel, i), sum);
      ++count;
    }
    return count;
  }

  /// One pack of sums, each relative to its own largest term, so that none can underflow.
  TRELLIS_IN_STEP static Pack levelled_sum(const Ring& ring, const Matrix& matrix,
                                           const Pack* message, const Panel& panel,
                                           std::size_t column) {
    const auto terms = read_panel<L, typename L::Value>(message, matrix.weights() + column,
                                                        matrix.pattern(), panel, panel.width);
    const auto finite = [](N level) { return max(level, N(std::numeric_limits<Real>::lowest())); };
    const auto level_of = [&](std::size_t row) -> N {
      return ring.level(terms.input(row)) + ring.level(terms.weight(row, 0));
    };
    N peak = -infinity<Real>;
    for (std::size_t row = 0; row < terms.depth; ++row) peak = max(peak, level_of(row));
    const N top = finite(peak);
    const auto at_own_level = [&](const Pack& value, N shift) {
      return ring.lower(value, finite(ring.level(value)) - shift);
    };
    const auto sums = row_product<1, flipped>(
        ring.linear(), terms.depth,
        [&](std::size_t row) { return at_own_level(terms.input(row), 0); },
        [&](std::size_t row, std::size_t /*column*/) {
          return at_own_level(terms.weight(row, 0), level_of(row) - top);
        });
    return ring.raise(sums[0], peak);
  }

  Buffer<LinearPack> lowered_;
  bool behind_ = false;
};

}  // namespace trellis::detail
