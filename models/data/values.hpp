#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/options.hpp>
#include <trellis/models/data/text_table.hpp>
#include <unordered_map>
#include <vector>

namespace trellis::detail {

/// Finds symbols in an alphabet, which must outlive it.
class SymbolIndex {
 public:
  explicit SymbolIndex(const Alphabet& alphabet);

  /// Failing an exact match, "5.0" finds "5", and "'=a" (as a spreadsheet keeps text) finds "=a".
  std::optional<std::size_t> find(std::string_view cell) const {
    if (cell.size() == 1) {
      if (const auto& index = by_byte_[static_cast<unsigned char>(cell[0])]) return index;
    }
    return search(cell);
  }

 private:
  std::optional<std::size_t> search(std::string_view cell) const;

  std::array<std::optional<std::size_t>, 256> by_byte_;  ///< Bases and digits need no hashing.
  std::unordered_map<std::string_view, std::size_t> by_text_;
  std::map<double, std::size_t> by_number_;
};

/// Turns rows of a table into rows of numbers.
class RowReader {
 public:
  /// One alphabet, or none, for each of the columns. It collects those that have no symbols.
  RowReader(const TextTable& table, std::vector<std::size_t> columns,
            std::vector<std::optional<Alphabet>> alphabets, bool na_is_symbol = false);
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;

  const std::vector<std::optional<Alphabet>>& alphabets() const { return alphabets_; }

  /// Looks at the table's rows as they are now. Throws InvalidInput if it is open whether their
  /// commas or points mark decimals or thousands.
  void settle_number_format(std::optional<char> decimal_mark);

  /// A missing cell gives NaN. Throws InvalidInput with the place of a cell that is illegal.
  void read(std::size_t row, std::span<double> values) const;

 private:
  struct MarkUse {
    bool is_decimal = false;
    std::string doubt;             ///< The first cell in which it could separate thousands too.
    bool beside_hundreds = false;  ///< As in 1.120 and 963.
  };

  MarkUse use_of(char mark) const;
  double number(std::size_t row, std::size_t column) const;
  double symbol(std::size_t row, std::size_t index) const;

  const TextTable& table_;
  std::vector<std::size_t> columns_;
  std::vector<std::optional<Alphabet>> alphabets_;
  std::vector<std::optional<SymbolIndex>> indices_;
  NumberFormat format_;
  bool points_are_decimal_ = false;
};

}  // namespace trellis::detail
