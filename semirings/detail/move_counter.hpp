#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/kernel.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/semirings/detail/linear.hpp>
#include <trellis/semirings/scaled.hpp>
#include <trellis/table.hpp>

namespace trellis::detail {

/// Sums pair posteriors over steps, for constant transitions. The posterior of a move is
///
///     forward[from] * transition(from, to) * onward[to] / total
///
/// and the transition does not change, so a block of steps is one matrix product of the other two.
template <class L>
class MoveCounter {
  using Real = typename L::Real;
  using N = typename L::N;
  using Pack = typename L::Pack;
  static constexpr bool lowered = IsLowered<typename L::Ring>;

 public:
  /// `matrix` belongs to the backward sweep: its inputs are the states moved to.
  explicit MoveCounter(const Transitions<typename L::Shared>& matrix) : matrix_(matrix) {}

  /// Takes one step, in the lanes where `share` is positive: the total is `2^level / share`.
  /// Returns the lanes that it had to leave out, as ordinary numbers cannot hold their terms.
  template <std::size_t extent>
  N add(const Pack* forward, std::span<const Pack, extent> onward, N level, N share) {
    if (sums_.empty()) prepare(onward.size());
    N* const left = &left_[rows_ * stride_];
    N* const right = &right_[rows_ * stride_];
    N left_out = 0;
    if constexpr (lowered) {
      for_each_index(onward, [&](std::size_t i) {
        left[i] = forward[i] * share;
        right[i] = onward[i];
      });
    } else {
      level -= top_;
      N peak = -infinity<Real>;
      for (std::size_t i = 0; i < onward.size(); ++i) peak = max(peak, forward[i].exponent);
      constexpr int room = (std::numeric_limits<Real>::max_exponent / 2) - 2;
      const auto fits = L::highest(peak) - level < room;
      for (std::size_t i = 0; i < onward.size(); ++i) {
        left[i] = select(fits, forward[i].relative_to(level) * share, N(0));
        right[i] = onward[i].relative_to(0);
      }
      left_out = select(fits, N(0), share);
    }
    if (++rows_ == block) multiply();
    return left_out;
  }

  /// Adds what has been gathered to `counts(lane, arc)` for each lane and arc, and starts again.
  /// Lanes are summed `together` at a time, into the count of the first of them.
  template <class Counts>
  void empty_into(std::size_t lanes, std::size_t together, Counts counts) {
    if (sums_.empty()) return;
    multiply();
    const auto arcs = matrix_.arcs();
    for (std::size_t arc = 0; arc < arcs.size(); ++arc) {
      const double weight = weight_of(arc);
      for (std::size_t first = 0; first < lanes; first += together) {
        double sum = 0;
#pragma GCC unroll 4
        for (std::size_t lane = first; lane < first + together; ++lane) {
          sum += L::template get<Real>(sums_.data(), matrix_.pattern().slots[arc], lane);
        }
        counts(first, arc) += weight * sum;
      }
    }
    std::ranges::fill(sums_, N(0));
  }

 private:
  static constexpr std::size_t block = 16;

  [[gnu::noinline]] void prepare(std::size_t packs) {
    stride_ = packs | 1U;  // An even stride would crowd the rows into few cache sets.
    make_room(left_, block * stride_);
    make_room(right_, block * stride_);
    sums_.assign(matrix_.pattern().weights + 1, N(0));
    if constexpr (!lowered) {
      for (std::size_t arc = 0; arc < matrix_.arcs().size(); ++arc)
        top_ = max(top_, matrix_.weight_of(arc).exponent);
    }
  }

  double weight_of(std::size_t arc) const {
    if constexpr (lowered) {
      return matrix_.weight_of(arc);
    } else {
      return matrix_.weight_of(arc).relative_to(top_);
    }
  }

  [[gnu::flatten, gnu::noinline]] void multiply() {
    const Pattern& pattern = matrix_.pattern();
    for (const Panel& panel : pattern.panels) {
      with_width<L::block>(panel.width, [&]<std::size_t width>() {
        const N* const left = &left_[panel.first];
        const N* const right = right_.data();
        const std::size_t stride = stride_;
        for (std::size_t row = 0; row < panel.depth; ++row) {
          const State to = pattern.inputs[panel.rows + row];
          const auto products = row_product<width>(
              Linear<N>{}, rows_,
              [=](std::size_t i) -> N {
                return L::template spread<Real>(right + (i * stride), to);
              },
              [=](std::size_t i, std::size_t column) { return left[(i * stride) + column]; });
          N* const sums = &sums_[panel.weights + (row * width)];
#pragma GCC unroll 16
          for (std::size_t column = 0; column < width; ++column) sums[column] += products[column];
        }
      });
    }
    rows_ = 0;
  }

  const Transitions<typename L::Shared>& matrix_;
  Real top_ = std::numeric_limits<Real>::lowest();  ///< The level of the largest transition.
  std::size_t stride_ = 0;
  std::size_t rows_ = 0;
  Buffer<N> left_;
  Buffer<N> right_;
  Buffer<N> sums_;  ///< Laid out as the matrix's weights are.
};

}  // namespace trellis::detail
