#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace trellis::detail {

inline constexpr std::size_t most_text_bytes = 4'000'000'000;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Whether the text holds nothing but spaces and line ends, after any byte-order mark.
bool is_blank(std::string_view text);

/// How messages name a file; "-" is standard input.
std::string source_name(const std::filesystem::path& path);

/// The bytes of a file or of standard input. Throws InvalidInput if it is unreadable or too large.
std::string read_text(const std::filesystem::path& path);

/// Throws InvalidInput, with the line, unless the text is UTF-8.
void check_utf8(std::string_view text, std::string_view source, std::size_t first_line = 1);

/// Delimited text, split into rows of cells. A blank line is a row with no cells.
class Cells {
 public:
  enum class Quotes { strict, lenient };

  Cells() = default;

  /// With ' ' as the delimiter, a run of spaces counts as one. A misplaced quote throws
  /// InvalidInput if `quotes` is strict.
  Cells(std::string text, char delimiter, Quotes quotes, std::string_view source = {},
        std::size_t first_line = 1);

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
  bool any_cell_holds(char c) const { return text_.find(c) != std::string::npos; }

 private:
  struct Builder;
  struct Row {
    std::uint32_t first_cell;
    std::uint32_t lines_before;
  };

  std::string text_;  ///< The cells, end to end.
  std::vector<std::uint32_t> bounds_{0};
  std::vector<Row> rows_{{0, 0}};
  std::size_t first_line_ = 1;
};

}  // namespace trellis::detail
