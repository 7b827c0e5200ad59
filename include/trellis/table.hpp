#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/errors.hpp>

namespace trellis {

/// A row-major table that owns its entries. Results are time by state, or from by to.
template <std::copyable T>
class Table {
 public:
  Table() = default;
  Table(std::size_t rows, std::size_t columns, const T& fill = T{})
      : rows_(rows), columns_(columns), entries_(rows * columns, fill) {}

  /// Throws InvalidInput if the rows differ in length.
  Table(std::initializer_list<std::initializer_list<T>> rows)
      : columns_(std::empty(rows) ? 0 : rows.begin()->size()) {
    for (const auto& row : rows) {
      if (row.size() != columns_) {
        throw InvalidInput("row {} has {} entries, but row 0 has {}", rows_, row.size(), columns_);
      }
      entries_.insert(entries_.end(), row.begin(), row.end());
      ++rows_;
    }
  }

  /// A table whose entries are left unset, for a caller that writes them all.
  static Table for_overwrite(std::size_t rows, std::size_t columns) {
    Table table;
    table.reshape(rows, columns);
    return table;
  }

  /// Changes the shape, and leaves the entries unset.
  void reshape(std::size_t rows, std::size_t columns) {
    detail::make_room(entries_, rows * columns);
    rows_ = rows;
    columns_ = columns;
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  T& operator()(std::size_t row, std::size_t column) { return entries_[(row * columns_) + column]; }
  const T& operator()(std::size_t row, std::size_t column) const {
    return entries_[(row * columns_) + column];
  }

  std::span<T> row(std::size_t index) { return entries().subspan(index * columns_, columns_); }
  std::span<const T> row(std::size_t index) const {
    return entries().subspan(index * columns_, columns_);
  }

  /// Every entry, row after row.
  std::span<T> entries() { return {entries_.data(), entries_.size()}; }
  std::span<const T> entries() const { return {entries_.data(), entries_.size()}; }

  friend bool operator==(const Table& a, const Table& b) {
    return a.rows_ == b.rows_ && a.columns_ == b.columns_ && a.entries_ == b.entries_;
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  detail::Buffer<T> entries_;
};

}  // namespace trellis
