#include <algorithm>
#include <array>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/conll.hpp>
#include <trellis/models/data/layout.hpp>
#include <trellis/models/data/token_lines.hpp>
#include <utility>

namespace trellis::detail {
namespace {

constexpr std::array universal_columns{"id",    "form", "lemma",  "upos", "xpos",
                                       "feats", "head", "deprel", "deps", "misc"};

/// Where there are tabs, a token may hold spaces.
void split_line(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  line = trimmed(line);
  const char separator = line.find('\t') == line.npos ? ' ' : '\t';
  while (!line.empty()) {
    const std::string_view field = trimmed(take_until(line, separator));
    if (!field.empty() || separator == '\t') fields.push_back(field);
  }
}

/// Between spaces, "#" is a token as well, so only CoNLL-U's forms of comment count.
bool is_comment(std::string_view line, bool file_has_tabs) {
  if (!line.starts_with('#') || line.find('\t') != line.npos) return false;
  return file_has_tabs || line.find(" = ", 2) != line.npos || line.starts_with("# newdoc") ||
         line.starts_with("# newpar");
}

bool is_multiword_or_empty_node(const std::vector<std::string_view>& fields) {
  const std::string_view id = fields[0];
  return fields.size() == universal_columns.size() && id.size() >= 3 &&
         id.find_first_not_of("0123456789-.") == id.npos && id.find_first_of("-.") != id.npos;
}

/// Whether the first column goes 1, 2, 3, .. in every sequence near the top.
bool numbers_tokens(const Cells& cells) {
  std::size_t token = 0;
  for (std::size_t row = 0; row < std::min(cells.rows(), sample_rows); ++row) {
    token = cells.is_empty(row) ? 0 : token + 1;
    if (token > 0 && (cells.width(row) < 2 || cells(row, 0) != std::to_string(token))) return false;
  }
  return true;
}

/// What the first lines show.
struct Evidence {
  std::size_t tokens = 0;
  std::size_t breaks = 0;            ///< Between tokens.
  std::size_t like_others = 0;       ///< Lines with as many fields as the first.
  std::size_t numbers = 0;           ///< Tokens that are a number or a date.
  std::size_t delimited = 0;         ///< Lines with a comma or a semicolon after some other text.
  std::size_t listed_as_symbol = 0;  ///< Fields that the model lists.
};

Evidence weigh(const Cells& cells, std::size_t first_row, const Alphabet& alphabet) {
  Evidence found;
  for (std::size_t row = first_row; row < cells.rows(); ++row) {
    if (cells.is_empty(row)) continue;
    ++found.tokens;
    found.breaks += row > first_row && cells.is_empty(row - 1) ? 1 : 0;
    found.like_others += cells.width(row) == cells.width(first_row) ? 1 : 0;
    found.numbers += looks_numeric(cells(row, 0)) || looks_like_date(cells(row, 0)) ? 1 : 0;
    bool delimited = false;
    for (std::size_t column = 0; column < std::min<std::size_t>(cells.width(row), 10); ++column) {
      const std::string_view cell = cells(row, column);
      delimited |= column < 3 && cell.find_first_of(",;", 1) != cell.npos;
      found.listed_as_symbol += std::ranges::count(alphabet.symbols, cell);
    }
    found.delimited += delimited ? 1 : 0;
  }
  return found;
}

/// Whether the row starts with a symbol, or has a cell that recurs below it.
bool holds_data(const Cells& cells, std::size_t row, const Alphabet& alphabet) {
  for (std::size_t later = row + 1; later < cells.rows(); ++later) {
    for (std::size_t column = 0; column < cells.width(row); ++column) {
      if (!cells(row, column).empty() && cells(later, column) == cells(row, column)) return true;
    }
  }
  return std::ranges::count(alphabet.symbols, cells(row, 0)) > 0;
}

}  // namespace

bool looks_like_conll(std::string_view text, std::string_view source, const ColumnTypes& types,
                      const DataOptions& options) {
  const bool takes_symbols = !types.alphabets.empty() && types.alphabets[0];
  if (!takes_symbols && !looks_numeric(options.state_column)) return false;
  if (options.delimiter || options.header == true || options.empty_rows) return false;
  const Alphabet none;
  const Alphabet& alphabet = takes_symbols ? *types.alphabets[0] : none;
  text = after_lines(text, options.skip.value_or(0));
  text.remove_suffix(after_lines(text, sample_rows).size());
  const Cells cells = split_conll(text, conll_delimiter(text));
  const std::size_t first = cells.rows() > 0 && cells.is_empty(0) ? 1 : 0;
  if (first >= cells.rows() || cells.width(first) < 2) return false;

  const Evidence found = weigh(cells, first, alphabet);
  if (10 * found.like_others < 9 * found.tokens || 2 * found.delimited > found.tokens) return false;
  if (numbers_tokens(cells) &&
      (found.breaks > 0 || cells.width(first) == universal_columns.size())) {
    return true;
  }
  if (2 * found.numbers > found.tokens) return false;
  if (conll_delimiter(text) == '\t') {
    for (std::size_t column = 0; column < cells.width(first); ++column) {
      if (names_a_column(cells(first, column), options)) return false;
    }
    if (found.breaks == 0 && takes_symbols && !types.holds_states && !options.header &&
        holds_data(cells, first, alphabet)) {
      throw InvalidInput(
          "{}: the row that starts with {} could be the header or data; pass --header or "
          "--no-header, or for tokens and their tags, --data-format conll",
          source, excerpt(cells(first, 0)));
    }
    return found.breaks > 0 && takes_symbols;
  }
  // As a table, these lines would be one column of symbols that all hold a space.
  if (alphabet.symbols.empty()) return found.breaks > 0 || !options.state_column.empty();
  bool lists_a_line = false;
  for_each_token_line(text, [&](const TokenLine& line) {
    lists_a_line |= std::ranges::count(alphabet.symbols, trimmed(line.text)) > 0;
  });
  return !lists_a_line && (found.listed_as_symbol > 0 || found.breaks > 0);
}

char conll_delimiter(std::string_view text) { return text.find('\t') == text.npos ? ' ' : '\t'; }

Cells split_conll(std::string_view text, char delimiter, std::size_t first_line) {
  Cells cells(first_line);
  std::vector<std::string_view> fields;
  bool has_break = false;
  for_each_token_line(text, [&](const TokenLine& line) {
    has_break |= line.follows_blank;
    if (is_comment(line.text, delimiter == '\t')) return;
    split_line(line.text, fields);
    if (fields[0] == "-DOCSTART-" || is_multiword_or_empty_node(fields)) return;
    if (std::exchange(has_break, false)) cells.add_row({}, line.number - 1);
    cells.add_row(fields, line.number);
  });
  if (cells.rows() == 0 && is_blank(text)) cells.add_row({}, 1);
  return cells;
}

std::vector<std::string> conll_names(const Cells& cells, std::size_t first_row) {
  std::vector<std::string> names(cells.width(first_row));
  if (!numbers_tokens(cells)) return names;
  const std::size_t named = names.size() == universal_columns.size() ? names.size() : 1;
  std::copy_n(universal_columns.begin(), named, names.begin());
  return names;
}

}  // namespace trellis::detail
