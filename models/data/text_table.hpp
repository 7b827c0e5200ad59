#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/models/data/cells.hpp>
#include <trellis/models/data/options.hpp>
#include <vector>

namespace trellis::detail {

/// The named columns of a delimited or CoNLL file, without any title above them or empty rows
/// below.
class TextTable {
 public:
  /// Throws InvalidInput if the text is empty, or if its rows do not line up.
  TextTable(Text text, std::string source, const ColumnTypes& types, const DataOptions& options);

  /// Throws InvalidInput if there is only a header.
  void require_rows() const;

  /// Keeps the columns, and takes the rows from a later part of the same file.
  void replace_rows(Text text, std::size_t first_line);

  const std::string& source() const { return source_; }
  std::size_t rows() const { return end_row_ - first_row_; }
  std::size_t columns() const { return names_.size(); }
  bool has_header() const { return has_header_; }
  bool is_conll() const { return is_conll_; }
  char delimiter() const { return delimiter_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  std::string_view operator()(std::size_t row, std::size_t column) const {
    return cells_(first_row_ + row, column);
  }
  bool any_cell_holds(char c) const { return cells_.any_cell_holds(c); }
  /// A lone cell written as "" is a value, and so makes no empty row.
  bool is_empty(std::size_t row) const {
    return cells_.is_empty(first_row_ + row) && cells_.width(first_row_ + row) != 1;
  }
  /// Whether the row lacks even delimiters.
  bool is_blank(std::size_t row) const { return cells_.width(first_row_ + row) == 0; }

  /// Empty if the column has none.
  const std::string& name(std::size_t column) const { return names_[column]; }
  /// By name in any letter case. Throws InvalidInput if several columns have it.
  std::optional<std::size_t> find(std::string_view name) const;
  /// By name or by number from 1. Throws InvalidInput if there is no such column.
  std::size_t column(std::string_view name) const;

  /// For messages: `"flow"` or `2`; a list of those; `file, line 7`; `file, line 7, column "flow"`.
  std::string label(std::size_t column) const;
  std::string labels(const std::vector<std::size_t>& columns) const;
  std::string place(std::size_t row) const;
  std::string place(std::size_t row, std::size_t column) const;
  std::size_t line(std::size_t row) const { return cells_.line(first_row_ + row); }

 private:
  void read_delimited(Text text, std::size_t first_line, const ColumnTypes& types,
                      const DataOptions& options);
  void read_conll(std::string_view text, std::size_t first_line);
  void find_end();
  void check_widths() const;

  std::string source_;
  bool is_conll_;
  char delimiter_ = ',';
  Cells cells_;
  std::size_t first_row_ = 0;
  std::size_t end_row_ = 0;
  bool has_header_ = false;
  std::vector<std::string> names_;
  std::vector<std::string> warnings_;
};

}  // namespace trellis::detail
