#pragma once

#include <array>
#include <cstddef>
#include <trellis/semiring.hpp>
#include <utility>

namespace trellis::detail {

/// The one kernel, a row times a matrix with `width` sums held in registers:
///
///     sums[column] = plus over row of  left(row) times right(row, column)
///
/// `flipped` swaps the operands of times.
template <std::size_t width, bool flipped = false, class S, class Left, class Right>
[[gnu::always_inline]] inline std::array<ValueOf<S>, width> row_product(const S& semiring,
                                                                        std::size_t depth,
                                                                        Left left, Right right) {
  std::array<ValueOf<S>, width> sums;
#pragma GCC unroll 8
  for (std::size_t column = 0; column < width; ++column) sums[column] = semiring.zero();
  for (std::size_t row = 0; row < depth; ++row) {
    const ValueOf<S>& a = left(row);
#pragma GCC unroll 8
    for (std::size_t column = 0; column < width; ++column) {
      const ValueOf<S>& b = right(row, column);
      sums[column] =
          multiply_add(semiring, flipped ? b : a, flipped ? a : b, std::move(sums[column]));
    }
  }
  return sums;
}

/// Calls `function.operator()<width>()`, for a power of two up to `widest`.
template <std::size_t widest, class Function>
[[gnu::always_inline]] inline void with_width(std::size_t width, Function function) {
  if constexpr (widest > 1) {
    if (width < widest) return with_width<widest / 2>(width, function);
  }
  function.template operator()<widest>();
}

}  // namespace trellis::detail
