#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trellis::detail {

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text);

/// Equality that ignores the case of ASCII letters and any spaces at either end.
bool same_word(std::string_view a, std::string_view b);
bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words);

/// An empty cell, NA, N/A, #N/A or NaN.
bool means_missing(std::string_view cell);

/// The cell in quotes, shortened to suit a message.
std::string excerpt(std::string_view cell);

/// The first few of `count` items, with commas between them.
std::string short_list(std::size_t count, const std::function<std::string(std::size_t)>& item);

/// The cause, for a message about a symbol that is not one of these.
std::string unknown_symbol(std::string_view symbol, const std::vector<std::string>& symbols);

struct NumberFormat {
  char decimal_mark = '.';
  bool grouped = false;  ///< Whether the other mark may separate thousands.
};

/// False unless the whole cell is one number. It may be infinite or NaN.
bool read_number(std::string_view cell, NumberFormat format, double& value);

/// The same as a value. It is inline because an optional is slow to return.
inline std::optional<double> parse_number(std::string_view cell, NumberFormat format = {}) {
  double value = 0;
  return read_number(cell, format, value) ? std::optional(value) : std::nullopt;
}

/// True for a number in any format, and for a mistyped one such as "1.2.3" or "1 120".
bool looks_numeric(std::string_view cell);

/// True for the usual spellings of a date or a time of day.
bool looks_like_date(std::string_view cell);

/// A number, or a date written in digits as a count of days; NaN if it is neither. 01/02/2024 has
/// two readings: with the day first, and with the month first.
std::array<double, 2> parse_time(std::string_view cell);

}  // namespace trellis::detail
