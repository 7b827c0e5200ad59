#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <trellis/models/data/text.hpp>

namespace trellis::detail {

/// Delimited text, split into rows of cells. A blank line is a row with no cells.
class Cells {
 public:
  enum class Quotes { strict, lenient };

  /// No rows yet.
  explicit Cells(std::size_t first_line = 1) : first_line_(first_line) {}

  /// With ' ' as the delimiter, a run of spaces counts as one. A misplaced quote throws
  /// InvalidInput if `quotes` is strict.
  Cells(Text text, char delimiter, Quotes quotes, std::string_view source = {},
        std::size_t first_line = 1);

  /// `line` counts from 1 at `first_line`.
  void add_row(std::span<const std::string_view> cells, std::size_t line);

  std::size_t rows() const { return rows_.size() - 1; }
  std::size_t width(std::size_t row) const {
    return rows_[row + 1].first_cell - rows_[row].first_cell;
  }
  /// Counted from 1.
  std::size_t line(std::size_t row) const { return first_line_ + rows_[row].lines_before; }

  /// Empty past the end of the row.
  std::string_view operator()(std::size_t row, std::size_t column) const {
    if (column >= width(row)) return {};
    const std::size_t index = rows_[row].first_cell + column;
    return {text_.data() + bounds_[index], bounds_[index + 1] - bounds_[index]};
  }

  /// How many cells of the row are not empty.
  std::size_t filled(std::size_t row) const;
  bool is_empty(std::size_t row) const {
    return bounds_[rows_[row].first_cell] == bounds_[rows_[row + 1].first_cell];
  }
  bool any_cell_holds(char c) const { return text_.find(c) != Text::npos; }

 private:
  struct Builder;
  struct Row {
    std::uint32_t first_cell;
    std::uint32_t lines_before;
  };

  Text text_;  ///< The cells, end to end.
  LongList<std::uint32_t> bounds_{0};
  LongList<Row> rows_{{0, 0}};
  std::size_t first_line_;
};

}  // namespace trellis::detail
