#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <functional>
#include <trellis/detail/pack.hpp>
#include <trellis/lanes.hpp>
#include <type_traits>
#include <utility>

// Between rows in memory, one for each lane, and registers that hold a column of them.
namespace trellis::detail {

template <Number N>
using Square = std::array<N, width_of<N>>;

/// Trades the odd runs of `run` lanes in `a` for the even runs in `b`.
template <std::size_t run, Number N, std::size_t... lane>
[[gnu::always_inline]] inline void trade(N& a, N& b, std::index_sequence<lane...> /*lanes*/) {
  using Native = typename N::Register::register_type;
  constexpr std::size_t width = width_of<N>;
  const Native x = a.numbers;
  const Native y = b.numbers;
  a.numbers = __builtin_shufflevector(x, y, ((lane & run) == 0 ? lane : width + lane - run)...);
  b.numbers = __builtin_shufflevector(x, y, ((lane & run) == 0 ? lane + run : width + lane)...);
}

template <Number N, std::size_t run = width_of<N> / 2>
[[gnu::always_inline]] inline void transpose(Square<N>& square) {
  if constexpr (run > 0) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < square.size(); ++i) {
      if ((i & run) != 0) continue;
      trade<run>(square[i], square[i + run], std::make_index_sequence<width_of<N>>());
    }
    transpose<N, run / 2>(square);
  }
}

/// Combines the lanes in each run of `2 * half`, and leaves the result in all of them.
template <std::size_t half, Number N, class Combine>
[[gnu::always_inline]] inline N fold_lanes(N lanes, [[maybe_unused]] Combine combine) {
  if constexpr (half == 0) {
    return lanes;
  } else {
    N other = lanes;
    trade<half>(lanes, other, std::make_index_sequence<width_of<N>>());
    return fold_lanes<half / 2>(combine(lanes, other), combine);
  }
}

template <Number N, class Combine>
[[gnu::always_inline]] inline Scalar<N> fold_to_scalar(N lanes, Combine combine) {
  return fields_of<Scalar<N>>(fold_lanes<width_of<N> / 2>(lanes, combine))[0];
}

template <Number N>
[[gnu::always_inline]] inline Scalar<N> sum_of_lanes(N lanes) {
  return fold_to_scalar(lanes, std::plus{});
}

/// Calls `visit(column, register)` for each of the first columns of the rows, in order.
template <Number N, class Visit>
[[gnu::always_inline]] inline void read_columns(
    const std::array<const Scalar<N>*, width_of<N>>& rows, std::size_t columns, Visit visit) {
  constexpr std::size_t width = width_of<N>;
  std::size_t column = 0;
  for (; column + width <= columns; column += width) {
    Square<N> square;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < width; ++lane) square[lane] = load<N>(rows[lane] + column);
    transpose<N>(square);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) visit(column + i, square[i]);
  }
  for (; column < columns; ++column) {
    N entries = rows[0][column];
#pragma GCC unroll 16
    for (std::size_t lane = 1; lane < width; ++lane) {
      entries = select(lane_numbers<N>() == lane, N(rows[lane][column]), entries);
    }
    visit(column, entries);
  }
}

/// Where one lane's part of some registers goes: those from `first` to `end` are written in a row.
template <Arithmetic Out>
struct LaneTarget {
  Out* row = nullptr;
  std::size_t first = 0;
  std::size_t end = 0;
};

/// Stores a register as numbers of another type, or of its own. Integers must be below 2^31.
template <Arithmetic Out, Number N>
[[gnu::always_inline]] inline void store_as(Out* row, N numbers) {
  if constexpr (std::same_as<Out, Scalar<N>>) {
    store(row, numbers);
  } else {
    using Integers [[gnu::vector_size(width_of<N> * sizeof(Out))]] = std::make_signed_t<Out>;
    const typename N::Register::register_type native = numbers.numbers;
    const Integers converted = __builtin_convertvector(native, Integers);
    std::memcpy(row, &converted, sizeof(converted));
  }
}

/// The way back. `columns` must be readable up to a multiple of the width.
template <Number N, Arithmetic Out>
[[gnu::flatten, gnu::noinline]] void write_columns(
    const N* columns, const std::array<LaneTarget<Out>, width_of<N>> targets) {
  constexpr std::size_t width = width_of<N>;
  const auto turned = [&](std::size_t column) {
    Square<N> square;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) square[i] = columns[column + i];
    transpose<N>(square);
    return square;
  };
  // The columns that every lane wants need no checks.
  std::size_t first = 0;
  std::size_t end = targets[0].end;
  std::size_t reach = 0;
  for (const auto& target : targets) {
    first = std::max(first, target.first);
    end = std::min(end, target.end);
    reach = std::max(reach, target.end);
  }
  for (std::size_t column = 0; column < reach; column += width) {
    const Square<N> square = turned(column);
    if (column >= first && column + width <= end) {
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < width; ++lane) {
        store_as(targets[lane].row + (column - targets[lane].first), square[lane]);
      }
      continue;
    }
    for (std::size_t lane = 0; lane < width; ++lane) {
      const auto [row, from, to] = targets[lane];
      if (column >= from && column + width <= to) {
        store_as(row + (column - from), square[lane]);
        continue;
      }
      for (std::size_t i = std::max(column, from); i < std::min(column + width, to); ++i) {
        row[i - from] = static_cast<Out>(lane_of<N, Scalar<N>>(square[lane], i - column));
      }
    }
  }
}

/// How many numbers `look_up` can choose from in one instruction.
template <Number N>
inline constexpr std::size_t lookup_size = 0;

#ifdef __AVX512F__
template <std::floating_point Real>
inline constexpr std::size_t lookup_size<Lanes<Real, Isa::avx512>> = 128 / sizeof(Real);

/// The entries that the lowest bits of each lane's representation name.
template <std::floating_point Real>
[[gnu::always_inline]] inline auto look_up(const Real* table, Lanes<Real, Isa::avx512> code) {
  using N = Lanes<Real, Isa::avx512>;
  const auto low = load<N>(table).numbers;
  const auto high = load<N>(table + width_of<N>).numbers;
  // xsimd 8 has no permutation by a register.
  // NOLINTBEGIN(portability-simd-intrinsics)
  if constexpr (std::same_as<Real, double>) {
    return N(_mm512_permutex2var_pd(low, _mm512_castpd_si512(code.numbers), high));
  } else {
    return N(_mm512_permutex2var_ps(low, _mm512_castps_si512(code.numbers), high));
  }
  // NOLINTEND(portability-simd-intrinsics)
}
#endif

}  // namespace trellis::detail
