#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <limits>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/inline.hpp>
#include <trellis/detail/shuffle.hpp>
#include <trellis/lanes.hpp>
#include <utility>

namespace trellis::detail {

/// A table from which each lane of a register reads a row of its own.
template <std::floating_point Real>
class RowPicker {
 public:
  RowPicker() = default;

  /// `entries` are row after row.
  RowPicker(std::size_t rows, Buffer<Real> entries)
      : rows_(rows), columns_(entries.size() / rows), by_row_(std::move(entries)) {
    if (rows > few) return;
    by_column_.resize(columns_ * few);
    for (std::size_t index = 0; index < rows; ++index) {
      for (std::size_t i = 0; i < columns_; ++i) by_column_[(i * few) + index] = row(index)[i];
    }
  }

  bool empty() const { return rows_ == 0; }
  const Real* row(std::size_t index) const { return &by_row_[index * columns_]; }

  /// For each register i of `rows`, which hold whole numbers, calls `visit(i, k, entries)` for the
  /// columns `first + k` in order.
  template <Number N, std::size_t registers, class Visit>
  TRELLIS_IN_STEP void pick(const std::array<N, registers>& rows, std::size_t first,
                            std::size_t count, Visit visit) const {
    if (rows_ <= std::max<std::size_t>(4, lookup_size<N>)) {
      const Real* column = &by_column_[first * few];
      for (std::size_t k = 0; k < count; ++k, column += few) {
        std::array<N, registers> entries;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < registers; ++i) entries[i] = choose(column, rows[i]);
#pragma GCC unroll 4
        for (std::size_t i = 0; i < registers; ++i) visit(i, k, entries[i]);
      }
      return;
    }
    for (std::size_t i = 0; i < registers; ++i) {
      const auto indices = fields_of<Real>(rows[i]);
      std::array<const Real*, width_of<N>> picked;
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < picked.size(); ++lane) {
        picked[lane] = row(static_cast<int>(indices[lane])) + first;
      }
      read_columns<N>(picked, count, [&](std::size_t k, N entries) { visit(i, k, entries); });
    }
  }

 private:
  static constexpr std::size_t few = 128 / sizeof(Real);

  /// Choosing among a few entries is quicker than waiting to learn which to load.
  template <Number N>
  TRELLIS_IN_STEP static N choose(const Real* column, N row) {
    if constexpr (lookup_size<N> > 0) {
      return look_up(column, row + (1 / std::numeric_limits<Real>::epsilon()));
    } else {
      return select(row < 2, select(row == 0, N(column[0]), N(column[1])),
                    select(row == 2, N(column[2]), N(column[3])));
    }
  }

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Buffer<Real> by_row_;
  Buffer<Real> by_column_;  ///< Each padded to `few` entries, if there are no more rows than that.
};

}  // namespace trellis::detail
