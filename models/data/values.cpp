#include <algorithm>
#include <cmath>
#include <trellis/errors.hpp>
#include <trellis/models/data/values.hpp>
#include <trellis/models/series.hpp>
#include <tuple>
#include <unordered_set>

namespace trellis::detail {
namespace {

std::optional<double> finite_number(std::string_view cell) {
  const auto number = parse_number(cell);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// The distinct cells that are not missing, in order. If all are numbers, they are in order of
/// size, and the shortest spelling of each stands for the others.
Alphabet collect_alphabet(const TextTable& table, std::size_t column, bool na_is_symbol) {
  std::unordered_set<std::string_view> cells;
  for (std::size_t row = 0; row < table.rows(); ++row) cells.insert(table(row, column));
  std::erase_if(cells, [&](std::string_view cell) {
    return cell.empty() ||
           (!na_is_symbol && !table.is_conll() && cell != " " && means_missing(cell));
  });
  if (cells.empty()) {
    throw InvalidInput("{}: every value in column {} is missing", table.source(),
                       table.label(column));
  }
  std::vector<std::string> symbols(cells.begin(), cells.end());
  std::ranges::sort(symbols);
  if (std::ranges::all_of(symbols, [](const auto& cell) { return !!finite_number(cell); })) {
    std::ranges::sort(symbols, {}, [](const std::string& symbol) {
      return std::tuple(*finite_number(symbol), symbol.size(), std::string_view(symbol));
    });
    const auto repeats = std::ranges::unique(symbols, {}, finite_number);
    symbols.erase(repeats.begin(), repeats.end());
  }
  return {std::move(symbols)};
}

/// Near the top of a file, a row of words may not be data at all.
std::string header_advice(const TextTable& table, std::size_t row) {
  if (row > 2 || table.line(row) > 10) return "";
  return fmt::format("; if this line is the header, pass --skip {}; if it gives units, remove it",
                     table.line(row) - 1);
}

std::string number_advice(const TextTable& table, std::size_t row, std::string_view cell) {
  if (table.is_conll()) return "tokens need a categorical model, as from --family categorical";
  if (parse_number(cell) && !finite_number(cell)) return "write NA for a missing value";
  if (parse_number(cell, {'.', true}) || parse_number(cell, {',', true})) {
    return "use one decimal mark throughout, or name it with --decimal point or --decimal comma, "
           "so that the other may separate thousands";
  }
  if (looks_numeric(cell) && trimmed(cell).find(' ') != cell.npos) {
    return "remove the spaces, or if they separate columns, pass --delimiter space";
  }
  if (looks_like_date(cell)) return "choose the observation with --column";
  if (cell.find_first_of("0123456789") != cell.npos) {
    return "write it in plain digits, as in -1234.5, or as NA if it is missing" +
           (looks_numeric(cell) ? "" : header_advice(table, row));
  }
  return "write NA for a missing value" + header_advice(table, row);
}

}  // namespace

SymbolIndex::SymbolIndex(const Alphabet& alphabet) {
  for (std::size_t index = 0; index < alphabet.symbols.size(); ++index) {
    const std::string& symbol = alphabet.symbols[index];
    by_text_.emplace(symbol, index);
    if (symbol.size() == 1) by_byte_[static_cast<unsigned char>(symbol[0])] = index;
    if (const auto number = finite_number(symbol)) by_number_.emplace(*number, index);
  }
}

std::optional<std::size_t> SymbolIndex::search(std::string_view cell) const {
  const auto look_up = [](const auto& map, auto key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
  };
  if (const auto index = look_up(by_text_, cell)) return index;
  if (cell.starts_with('\'') && cell.find_first_of("=+-@") == 1) {
    return look_up(by_text_, cell.substr(1));
  }
  if (by_number_.size() == by_text_.size()) {
    if (const auto number = finite_number(cell)) return look_up(by_number_, *number);
  }
  return look_up(by_text_, trimmed(cell));
}

RowReader::RowReader(const TextTable& table, std::vector<std::size_t> columns,
                     std::vector<std::optional<Alphabet>> alphabets, bool na_is_symbol)
    : table_(table),
      columns_(std::move(columns)),
      alphabets_(std::move(alphabets)),
      indices_(columns_.size()) {
  alphabets_.resize(columns_.size());
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    auto& alphabet = alphabets_[index];
    if (!alphabet) continue;
    if (alphabet->symbols.empty())
      alphabet = collect_alphabet(table, columns_[index], na_is_symbol);
    indices_[index].emplace(*alphabet);
  }
}

void RowReader::settle_number_format(std::optional<char> decimal_mark) {
  if (decimal_mark) format_ = {*decimal_mark, true};
  if (decimal_mark || format_.decimal_mark == ',') return;
  const auto refuse = [](const std::string& cell, std::string_view mark) {
    throw InvalidInput(
        "{} has a {} that could mark decimals or thousands; pass --decimal comma or --decimal "
        "point",
        cell, mark);
  };
  const MarkUse commas = use_of(',');
  if (commas.is_decimal) {
    format_.decimal_mark = ',';
    return;
  }
  if (!commas.doubt.empty()) refuse(commas.doubt, "comma");
  if (points_are_decimal_) return;
  const MarkUse points = use_of('.');
  points_are_decimal_ = points.is_decimal;
  if (points.is_decimal || points.doubt.empty()) return;
  // Points are usually decimal, but semicolons come with decimal commas.
  const bool has_semicolons = table_.columns() > 1 && table_.delimiter() == ';';
  if (has_semicolons || points.beside_hundreds) refuse(points.doubt, "point");
}

RowReader::MarkUse RowReader::use_of(char mark) const {
  MarkUse use;
  if (!table_.any_cell_holds(mark)) return use;
  for (std::size_t row = 0; row < table_.rows(); ++row) {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const std::string_view cell = table_(row, columns_[index]);
      if (alphabets_[index]) continue;
      if (cell.find(mark) == cell.npos) {
        use.beside_hundreds |=
            cell.size() == 3 && cell.find_first_not_of("0123456789") == cell.npos;
      } else if (parse_number(cell, {mark})) {
        if (!parse_number(cell, {mark == ',' ? '.' : ',', true})) return {.is_decimal = true};
        if (use.doubt.empty())
          use.doubt = table_.place(row, columns_[index]) + ": " + excerpt(cell);
      }
    }
  }
  return use;
}

void RowReader::read(std::size_t row, std::span<double> values) const {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    values[index] = alphabets_[index] ? symbol(row, index) : number(row, columns_[index]);
  }
}

double RowReader::number(std::size_t row, std::size_t column) const {
  const std::string_view cell = table_(row, column);
  if (double value = 0; read_number(cell, format_, value) && !std::isinf(value)) return value;
  if (means_missing(cell)) return missing;
  throw InvalidInput("{}: {} is not a finite number; {}", table_.place(row, column), excerpt(cell),
                     number_advice(table_, row, cell));
}

double RowReader::symbol(std::size_t row, std::size_t index) const {
  const std::string_view cell = table_(row, columns_[index]);
  const Alphabet& alphabet = *alphabets_[index];
  if (const auto found = indices_[index]->find(cell)) return static_cast<double>(*found);
  if (!table_.is_conll() && means_missing(cell)) return missing;
  if (alphabet.unknown) return static_cast<double>(*alphabet.unknown);
  throw InvalidInput(
      "{}: {}{}", table_.place(row, columns_[index]), unknown_symbol(cell, alphabet.symbols),
      table_.columns() == 1 && row == 0 && !table_.is_conll() ? header_advice(table_, row) : "");
}

}  // namespace trellis::detail
