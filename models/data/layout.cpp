#include <algorithm>
#include <map>
#include <string>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/layout.hpp>

namespace trellis::detail {
namespace {

struct UsualWidth {
  std::size_t cells = 1;
  std::size_t rows = 0;
};

UsualWidth usual_width(const Cells& cells) {
  std::map<std::size_t, std::size_t> rows_of_width;
  for (std::size_t row = 0; row < std::min(cells.rows(), sample_rows); ++row) {
    if (!cells.is_empty(row)) ++rows_of_width[cells.width(row)];
  }
  UsualWidth usual;
  for (const auto& [width, rows] : rows_of_width) {
    if (rows >= usual.rows) usual = {width, rows};
  }
  return usual;
}

/// Whether each line is one number such as 1,5, rather than a row of two.
bool commas_are_inside_numbers(std::string_view sample, const DataOptions& options) {
  bool seen_number = false;
  bool seen_number_without_comma = false;
  std::optional<bool> header_has_comma;
  for (std::string_view rest = sample; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (trimmed(line).empty()) continue;
    const bool has_comma = line.find(',') != line.npos;
    if (means_missing(line) || parse_number(line, {',', true}) || parse_number(line, {'.', true})) {
      seen_number = true;
      seen_number_without_comma |= !has_comma;
    } else if (seen_number) {
      return false;
    } else {
      header_has_comma = has_comma;  // of the lines above the numbers, the last counts
    }
  }
  if (!seen_number) return false;
  return header_has_comma ? !*header_has_comma
                          : seen_number_without_comma || options.decimal_mark == ',';
}

/// Tells titles, names and data apart in the first rows of a file.
class TopRows {
 public:
  TopRows(const Cells& cells, const ColumnTypes& types, const DataOptions& options)
      : cells_(cells),
        types_(types),
        options_(options),
        end_(std::min(cells.rows(), sample_rows)),
        width_(usual_width(cells).cells) {
    std::vector<std::size_t> filled(width_);
    std::size_t rows = 0;
    for (std::size_t row = 0; row < end_; ++row) {
      rows += cells.is_empty(row) ? 0 : 1;
      for (std::size_t column = 0; column < std::min(width_, cells.width(row)); ++column) {
        filled[column] += cells(row, column).empty() ? 0 : 1;
        ++occurrences_[cells(row, column)];
      }
    }
    used_columns_ = std::ranges::count_if(filled, [&](std::size_t n) { return 2 * n > rows; });
  }

  /// The first row from `row` on that is not empty, or `cells.rows()`.
  std::size_t next_filled(std::size_t row) const {
    while (row < cells_.rows() && cells_.is_empty(row)) ++row;
    return row;
  }

  /// The row after any text that an empty row sets off from a header.
  std::size_t after_preamble() const {
    std::size_t start = next_filled(0);
    for (std::size_t row = start; row + 1 < end_ && !holds_value(row); ++row) {
      if (row > start && cells_.is_empty(row - 1) && !cells_.is_empty(row)) start = row;
    }
    return start;
  }

  bool lacks_index_name(std::size_t row) const {
    const auto starts_with = [&](std::size_t offset, std::string_view number) {
      return row + offset >= end_ || cells_(row + offset, 0) == number;
    };
    return cells_.width(row) + 1 == width_ && cells_.filled(row) + 1 == used_columns_ &&
           starts_with(1, "1") && starts_with(2, "2");
  }

  /// A comment, or a row with too few cells to name the columns.
  bool is_title(std::size_t row) const {
    const std::size_t next = next_filled(row + 1);
    if (next >= end_) return false;
    const std::string_view first = cells_(row, 0);
    if (first.starts_with("sep=")) return true;  // Excel's note of the delimiter
    if (first.starts_with('#') && !is_value(first) && !holds_value(next)) return true;
    if (first.empty()) return cells_.filled(row) + 1 < used_columns_ && !holds_value(row);
    return cells_.filled(row) < used_columns_ && !is_value(first) && !looks_like_date(first);
  }

  /// Empty if the row could be either names or data.
  std::optional<bool> is_header(std::size_t row) const {
    const bool is_from_pandas = cells_(row, 0).empty() && cells_(row, 1) == "0" && row + 1 < end_ &&
                                cells_(row + 1, 0) == "0";
    if (is_from_pandas || count(row, [&](auto cell) { return is_column_name(cell); }) > 0) {
      return true;
    }
    const auto is_plain_data = [](auto cell) {
      return looks_numeric(cell) || means_missing(cell) || looks_like_date(cell);
    };
    const std::size_t filled = cells_.filled(row);
    if (count(row, is_plain_data) == filled) return false;
    if (count(row, looks_numeric) > 0) return std::nullopt;
    if (count(row, [&](auto cell) { return is_plain_data(cell) || is_symbol(cell); }) == filled) {
      return types_.holds_states ? std::optional(false) : std::nullopt;
    }
    return true;
  }

 private:
  template <std::predicate<std::string_view> Test>
  std::size_t count(std::size_t row, Test test) const {
    std::size_t found = 0;
    for (std::size_t column = 0; column < cells_.width(row); ++column) {
      found += !cells_(row, column).empty() && test(cells_(row, column)) ? 1 : 0;
    }
    return found;
  }

  /// Where the alphabet is yet to be collected, a symbol is a cell that recurs.
  bool is_symbol(std::string_view cell) const {
    return std::ranges::any_of(types_.alphabets, [&](const std::optional<Alphabet>& alphabet) {
      if (!alphabet) return false;
      if (!alphabet->symbols.empty()) return std::ranges::count(alphabet->symbols, cell) > 0;
      const auto found = occurrences_.find(cell);
      return found != occurrences_.end() && found->second > 1;
    });
  }

  bool is_column_name(std::string_view cell) const {
    return names_a_column(cell, options_) || (width_ > 1 && names_a_time(cell));
  }

  bool is_value(std::string_view cell) const {
    return looks_numeric(cell) || means_missing(cell) || (is_symbol(cell) && !is_column_name(cell));
  }
  bool holds_value(std::size_t row) const {
    return count(row, [&](auto cell) { return is_value(cell) && !looks_like_date(cell); }) > 0;
  }

  const Cells& cells_;
  const ColumnTypes& types_;
  const DataOptions& options_;
  std::size_t end_;
  std::size_t width_;
  std::size_t used_columns_ = 0;  ///< Those that are filled in most rows.
  std::map<std::string_view, std::size_t> occurrences_;
};

}  // namespace

char find_delimiter(std::string_view text, const DataOptions& options) {
  if (options.delimiter) return *options.delimiter;
  text.remove_suffix(after_lines(text, sample_rows).size());
  if (commas_are_inside_numbers(text, options)) return ';';
  char best = ',';
  std::size_t most_rows = 0;
  for (const char delimiter : {'\t', ';', ','}) {
    const UsualWidth usual = usual_width({Text(text), delimiter, Cells::Quotes::lenient});
    if (usual.cells > 1 && usual.rows > most_rows) {
      best = delimiter;
      most_rows = usual.rows;
    }
  }
  return best;
}

Top find_top(const Cells& cells, const ColumnTypes& types, const DataOptions& options,
             std::string_view source, bool may_lack_index_name) {
  const TopRows rows(cells, types, options);
  const auto lacks_index_name = [&](std::size_t row) {
    return may_lack_index_name && options.header != false && rows.lacks_index_name(row);
  };
  const std::size_t first = rows.next_filled(0);
  std::size_t row = first;
  if (!options.skip && options.header != false) {
    row = rows.after_preamble();
    while (!lacks_index_name(row) && rows.is_title(row)) row = rows.next_filled(row + 1);
  }
  if (lacks_index_name(row)) return {row, true, true};

  const std::optional<bool> is_header = options.header ? options.header : rows.is_header(row);
  if (row != first && is_header != true && !cells(first, 0).starts_with('#')) {
    throw InvalidInput(
        "{}, line {}: this line does not name every column of the rows below it; name them all, "
        "or if it is a title, pass --skip {}. Numbers with decimal commas need quotes or "
        "semicolons between them",
        source, cells.line(first), cells.line(row) - 1);
  }
  if (!is_header) {
    throw InvalidInput(
        "{}, line {}: the row that starts with {} could be the header or data; pass --header or "
        "--no-header",
        source, cells.line(row), excerpt(cells(row, 0)));
  }
  return {row, *is_header, false};
}

bool names_a_column(std::string_view cell, const DataOptions& options) {
  if (looks_numeric(cell)) return false;
  const auto is_named = [&](const std::string& name) { return same_word(name, cell); };
  return is_one_of(cell, {"sequence", "x", "state", "symbol", "word", "token"}) ||
         std::ranges::any_of(options.columns, is_named) || is_named(options.sequence_column) ||
         is_named(options.state_column);
}

bool names_a_time(std::string_view name) {
  return is_one_of(name, {"date", "datetime", "timestamp", "year", "month", "step", "Unnamed: 0"});
}

bool may_name_a_time(std::string_view name) {
  return is_one_of(name, {"index", "time", "t", "day", "week", "row", "position", "pos", "id"});
}

}  // namespace trellis::detail
