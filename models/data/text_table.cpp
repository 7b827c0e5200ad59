#include <algorithm>
#include <charconv>
#include <numeric>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/conll.hpp>
#include <trellis/models/data/layout.hpp>
#include <trellis/models/data/text_table.hpp>

namespace trellis::detail {

TextTable::TextTable(Text text, std::string source, const ColumnTypes& types,
                     const DataOptions& options)
    : source_(std::move(source)), is_conll_(options.format == DataFormat::conll) {
  check_utf8(text, source_);
  const std::size_t skip = options.skip.value_or(0);
  text.erase(0, text.size() - after_lines(without_byte_order_mark(text), skip).size());
  delimiter_ = find_delimiter(text, options);
  if (is_conll_) {
    read_conll(text, skip + 1);
  } else {
    read_delimited(std::move(text), skip + 1, types, options);
  }
  check_widths();
}

void TextTable::find_end() {
  end_row_ = cells_.rows();
  while (end_row_ > 0 && cells_.is_empty(end_row_ - 1)) --end_row_;
  if (end_row_ == 0) throw InvalidInput("{} is empty; it needs at least one observation", source_);
}

void TextTable::read_conll(std::string_view text, std::size_t first_line) {
  cells_ = split_conll(text, delimiter_, first_line);
  find_end();
  while (cells_.is_empty(first_row_)) ++first_row_;
  names_ = conll_names(cells_, first_row_);
}

void TextTable::read_delimited(Text text, std::size_t first_line, const ColumnTypes& types,
                               const DataOptions& options) {
  // Between commas and without R's quotes, one cell too many is likelier a decimal comma.
  const bool may_lack_index_name = delimiter_ != ',' || text.starts_with('"');
  cells_ = Cells(std::move(text), delimiter_, Cells::Quotes::strict, source_, first_line);
  find_end();

  const Top top = find_top(cells_, types, options, source_, may_lack_index_name);
  if (top.row > 0 && (!top.is_header || !cells_.is_empty(0))) {
    warnings_.push_back(fmt::format("{}: the table starts at line {}; what is above it is ignored",
                                    source_, cells_.line(top.row)));
  }
  has_header_ = top.is_header;
  if (top.lacks_index_name) names_.emplace_back();
  for (std::size_t column = 0; column < cells_.width(top.row); ++column) {
    names_.emplace_back(has_header_ ? trimmed(cells_(top.row, column)) : "");
  }
  first_row_ = top.row + (has_header_ ? 1 : 0);
  while (columns() == 1 && end_row_ < cells_.rows() && cells_.width(end_row_) == 1) ++end_row_;
}

void TextTable::require_rows() const {
  if (rows() > 0) return;
  throw InvalidInput("{} has a header but no rows; it needs at least one observation", source_);
}

void TextTable::replace_rows(Text text, std::size_t first_line) {
  check_utf8(text, source_, first_line);
  cells_ = is_conll_
               ? split_conll(text, delimiter_, first_line)
               : Cells(std::move(text), delimiter_, Cells::Quotes::strict, source_, first_line);
  first_row_ = 0;
  end_row_ = cells_.rows();
  check_widths();
}

void TextTable::check_widths() const {
  std::size_t least = columns();
  while (has_header_ && least > 1 && names_[least - 1].empty()) --least;
  for (std::size_t row = 0; row < rows(); ++row) {
    std::size_t width = cells_.width(first_row_ + row);
    while (width > columns() && (*this)(row, width - 1).empty()) --width;
    if ((width >= least && width <= columns()) || cells_.is_empty(first_row_ + row)) continue;
    const char* const advice =
        is_conll_           ? "in CoNLL columns, every token needs every tag"
        : width < least     ? "write NA for a missing value, and remove any note below the table"
        : delimiter_ == ',' ? "put a cell that holds a comma in quotes, or pass --delimiter"
                            : "put a cell that holds the delimiter in quotes, or pass --delimiter";
    throw InvalidInput("{}: the row has {} {}, but the table has {} {}; {}", place(row), width,
                       width == 1 ? "cell" : "cells", columns(),
                       columns() == 1 ? "column" : "columns", advice);
  }
}

std::optional<std::size_t> TextTable::find(std::string_view name) const {
  const bool is_exact = std::ranges::count(names_, name) > 0;
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < columns(); ++column) {
    if (is_exact ? names_[column] != name : !same_word(names_[column], name)) continue;
    if (found) {
      throw InvalidInput("{}: columns {} and {} are both named {}; rename one or give its number",
                         source_, *found + 1, column + 1, excerpt(name));
    }
    found = column;
  }
  return found;
}

std::size_t TextTable::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  std::size_t number = 0;
  const char* const end = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
  if (end == name.data() + name.size() && number >= 1 && number <= columns()) {
    return number - 1;
  }
  std::vector<std::size_t> all(columns());
  std::iota(all.begin(), all.end(), 0);
  throw InvalidInput("{} has no column {}; its columns are {}", source_, excerpt(name),
                     labels(all));
}

std::string TextTable::label(std::size_t column) const {
  return names_[column].empty() ? std::to_string(column + 1) : excerpt(names_[column]);
}

std::string TextTable::labels(const std::vector<std::size_t>& columns) const {
  return short_list(columns.size(), [&](std::size_t index) { return label(columns[index]); });
}

std::string TextTable::place(std::size_t row) const {
  return fmt::format("{}, line {}", source_, line(row));
}

std::string TextTable::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}, column {}", place(row), label(column));
}

}  // namespace trellis::detail
