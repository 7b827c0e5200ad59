#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trellis::detail {

std::string_view trimmed(std::string_view text);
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

/// Empty unless the whole cell is one number. It may be infinite or NaN.
std::optional<double> parse_number(std::string_view cell, NumberFormat format = {});

/// True for a number in any format, and for a mistyped one such as "1.2.3" or "1 120".
bool looks_numeric(std::string_view cell);

/// True for the usual spellings of a date or a time of day.
bool looks_like_date(std::string_view cell);

/// A number, or a date written in digits as a count of days. `day_first` settles 01/02/2024.
std::optional<double> parse_time(std::string_view cell, bool day_first);

}  // namespace trellis::detail
