#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <trellis/detail/inline.hpp>
#include <trellis/semiring.hpp>
#include <type_traits>
#include <utility>

namespace trellis::detail {

template <std::size_t count>
using Fixed = std::integral_constant<std::size_t, count>;

/// A loop from 0, which is unrolled if the count is Fixed, so that arrays can stay in registers.
template <class Count, class Body>
TRELLIS_IN_STEP inline void for_each_index(Count count, Body body) {
  if constexpr (std::is_integral_v<Count>) {
    for (std::size_t index = 0; index < count; ++index) body(index);
  } else {
#pragma GCC unroll 16
    for (std::size_t index = 0; index < Count::value; ++index) body(index);
  }
}

/// The same over the indices of a span.
template <class T, std::size_t extent, class Body>
TRELLIS_IN_STEP inline void for_each_index(std::span<T, extent> row, Body body) {
  if constexpr (extent == std::dynamic_extent) {
    for_each_index(row.size(), body);
  } else {
    for_each_index(Fixed<extent>{}, body);
  }
}

/// The one kernel, a row times a matrix with `width` sums held in registers:
///
///     sums[column] = plus over row of  left(row) times right(row, column)
///
/// `flipped` swaps the operands of times.
template <std::size_t width, bool flipped = false, class S, class Depth, class Left, class Right>
TRELLIS_IN_STEP inline std::array<ValueOf<S>, width> row_product(const S& semiring, Depth depth,
                                                                 Left left, Right right) {
  std::array<ValueOf<S>, width> sums;
#pragma GCC unroll 16
  for (std::size_t column = 0; column < width; ++column) sums[column] = semiring.zero();
  for_each_index(depth, [&](std::size_t row) TRELLIS_IN_STEP {
    const ValueOf<S>& a = left(row);
#pragma GCC unroll 16
    for (std::size_t column = 0; column < width; ++column) {
      const ValueOf<S>& b = right(row, column);
      sums[column] =
          multiply_add(semiring, flipped ? b : a, flipped ? a : b, std::move(sums[column]));
    }
  });
  return sums;
}

/// Calls `function.operator()<width>()`, for a power of two up to `widest`.
template <std::size_t widest, class Function>
TRELLIS_IN_STEP inline void with_width(std::size_t width, Function function) {
  if constexpr (widest > 1) {
    if (width < widest) return with_width<widest / 2>(width, function);
  }
  function.template operator()<widest>();
}

}  // namespace trellis::detail
