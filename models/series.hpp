#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <trellis/errors.hpp>
#include <trellis/number.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// The value of an observation that was not made.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

inline bool is_missing(double value) { return std::isnan(value); }

template <class R>
concept NumberRange = std::ranges::forward_range<R> && Arithmetic<std::ranges::range_value_t<R>>;

/// Observations: one row for each step. NaN is missing, and a symbol is its index in the alphabet.
///
/// It is a view of a named vector or table, which must outlive it and every chain made from it. It
/// takes over a temporary, and copies numbers that are not contiguous doubles.
class Series {
 public:
  Series() = default;

  /// A view of rows that start `stride` numbers apart.
  Series(const double* data, std::size_t rows, std::size_t columns, std::size_t stride)
      : data_(data), rows_(rows), columns_(columns), stride_(stride) {}

  /// One column.
  template <NumberRange R>
  Series(R&& values) {
    if constexpr (std::ranges::borrowed_range<R> && std::ranges::contiguous_range<R> &&
                  std::same_as<std::ranges::range_value_t<R>, double>) {
      *this = Series(std::ranges::data(values), std::ranges::size(values), 1, 1);
    } else if constexpr (std::same_as<R, std::vector<double>>) {
      *this = owning(std::forward<R>(values));
    } else {
      std::vector<double> copy;
      copy.reserve(std::ranges::distance(values));
      for (const auto value : values) copy.push_back(static_cast<double>(value));
      *this = owning(std::move(copy));
    }
  }
  Series(std::initializer_list<double> values) : Series(std::vector<double>(values)) {}

  Series(const Table<double>& table)
      : Series(table.entries().data(), table.rows(), table.columns(), table.columns()) {}
  Series(Table<double>&& table) : Series(owning(std::move(table))) {}
  Series(const Table<double>&& table) : Series(owning(table)) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t stride() const { return stride_; }

  double operator()(std::size_t row, std::size_t column = 0) const {
    return data_[(row * stride_) + column];
  }
  std::span<const double> row(std::size_t index) const {
    return {data_ + (index * stride_), columns_};
  }

  /// Parts of this series, which live as long as its numbers do.
  Series some_rows(std::size_t first, std::size_t count) const {
    return sharing({data_ + (first * stride_), count, columns_, stride_});
  }
  Series some_columns(std::size_t first, std::size_t count) const {
    return sharing({rows_ > 0 ? data_ + first : data_, rows_, count, stride_});
  }

 private:
  template <class Storage>
  static Series owning(Storage storage) {
    auto owner = std::make_shared<const Storage>(std::move(storage));
    Series series(*owner);
    series.owner_ = std::move(owner);
    return series;
  }

  Series sharing(Series part) const {
    part.owner_ = owner_;
    return part;
  }

  const double* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 1;
  std::size_t stride_ = 1;
  std::shared_ptr<const void> owner_;
};

/// One or more sequences, end to end in one series.
class Sequences {
 public:
  /// One sequence.
  template <std::convertible_to<Series> S>
  Sequences(S&& series) : series_(std::forward<S>(series)), lengths_{series_.rows()} {}

  Sequences(Series series, std::vector<std::size_t> lengths)
      : series_(std::move(series)), lengths_(std::move(lengths)) {}

  /// Copies a range of sequences. Throws InvalidInput if they differ in their columns.
  template <std::ranges::input_range R>
    requires std::convertible_to<std::ranges::range_reference_t<R>, Series>
  Sequences(R&& sequences) {
    std::vector<Series> parts;
    if constexpr (std::ranges::sized_range<R>) parts.reserve(std::ranges::size(sequences));
    for (auto&& sequence : sequences) {
      parts.push_back(Series(std::forward<decltype(sequence)>(sequence)));
    }
    join(parts);
  }

  const Series& series() const { return series_; }
  const std::vector<std::size_t>& lengths() const { return lengths_; }

 private:
  void join(std::span<const Series> parts);

  Series series_;
  std::vector<std::size_t> lengths_;
};

}  // namespace trellis
