#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <limits>
#include <trellis/models/data/cell_text.hpp>

namespace trellis::detail {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }

bool read_plain_number(std::string_view text, double& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

/// Removes the marks from "12,345,678"; false if they do not separate thousands.
bool ungroup(std::string& number, char mark) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  std::size_t at = number.find_first_not_of(digits, first);
  if (at == std::string::npos || number[at] != mark) return number.find(mark) == std::string::npos;
  if (at == first || at > first + 3 || number[first] == '0') return false;
  for (; at < number.size() && number[at] == mark; at += 3) {
    number.erase(at, 1);
    if (std::min(number.find_first_not_of(digits, at), number.size()) != at + 3) return false;
  }
  return number.find(mark) == std::string::npos;
}

/// Writes 9 for each run of digits, M for a month's name and A for any other word.
std::string shape_of(std::string_view cell) {
  std::string shape;
  for (auto at = cell.begin(); at != cell.end();) {
    if (is_digit(*at)) {
      shape += '9';
      at = std::find_if_not(at, cell.end(), is_digit);
    } else if (is_letter(*at)) {
      const std::string_view word(at, std::find_if_not(at, cell.end(), is_letter));
      const bool month = is_one_of(word.substr(0, 3), {"jan", "feb", "mar", "apr", "may", "jun",
                                                       "jul", "aug", "sep", "oct", "nov", "dec"});
      shape += month ? 'M' : 'A';
      at += std::ssize(word);
    } else {
      shape += *at++;
    }
  }
  return shape;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(trimmed(a), trimmed(b), {}, lower, lower);
}

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_word(text, word); });
}

bool means_missing(std::string_view cell) {
  return is_one_of(cell, {"", "NA", "N/A", "#N/A", "NaN"});
}

std::string excerpt(std::string_view cell) {
  std::size_t end = 40;
  if (cell.size() <= end) return fmt::format("\"{}\"", cell);
  while (end > 0 && (cell[end] & 0xC0) == 0x80) --end;  // never cut a character in two
  return fmt::format("\"{}...\"", cell.substr(0, end));
}

std::string short_list(std::size_t count, const std::function<std::string(std::size_t)>& item) {
  const std::size_t shown = std::min<std::size_t>(count, 12);
  std::string list;
  for (std::size_t index = 0; index < shown; ++index) list += (index > 0 ? ", " : "") + item(index);
  return shown == count ? list : fmt::format("{} and {} more", list, count - shown);
}

std::string unknown_symbol(std::string_view symbol, const std::vector<std::string>& symbols) {
  return fmt::format("unknown symbol {}; the model has {}", excerpt(symbol),
                     short_list(symbols.size(), [&](auto at) { return excerpt(symbols[at]); }));
}

bool read_number(std::string_view cell, NumberFormat format, double& value) {
  cell = trimmed(cell);
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  if (format.decimal_mark == '.' && !format.grouped) return read_plain_number(cell, value);

  thread_local std::string number;
  number = cell;
  const char other_mark = format.decimal_mark == '.' ? ',' : '.';
  if (format.grouped && !ungroup(number, other_mark)) return false;
  for (char& c : number) {
    if (c == other_mark) return false;
    if (c == ',') c = '.';
  }
  return read_plain_number(number, value);
}

bool looks_numeric(std::string_view cell) {
  return parse_number(cell) ||
         (cell.find_first_of(digits) != cell.npos &&
          cell.find_first_not_of("0123456789+-.,% ") == cell.npos) ||
         parse_number(cell, {.decimal_mark = ','});
}

bool looks_like_date(std::string_view cell) {
  const std::string shape = shape_of(trimmed(cell));
  return std::ranges::any_of(
      std::array{"9-9", "9/9", "9.9.9", "9:9", "9 M", "9. M", "9-M", "9M9", "M 9", "M-9"},
      [&](std::string_view start) { return shape.starts_with(start); });
}

std::array<double, 2> parse_time(std::string_view cell) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (const auto number = parse_number(cell)) return {*number, *number};
  std::array<unsigned, 6> parts{0, 0, 1, 0, 0, 0};
  std::size_t count = 0;
  const char* at = cell.data();
  const char* const end = at + cell.size();
  while (at != end && count < parts.size()) {
    const auto [next, error] = std::from_chars(at, end, parts[count++]);
    if (error != std::errc{}) return {none, none};
    at = next == end ? end : next + 1;
  }
  if (count < 2) return {none, none};
  const auto time_on = [&](unsigned year, unsigned month, unsigned day) {
    if (year > 9999 || month > 12 || day > 31) return none;
    const auto date = std::chrono::year(static_cast<int>(year)) / std::chrono::month(month) /
                      std::chrono::day(day);
    if (!date.ok()) return none;
    const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
    return days + (((parts[3] * 3600.0) + (parts[4] * 60.0) + parts[5]) / 86400);
  };
  if (parts[0] < 1000) {
    return {time_on(parts[2], parts[1], parts[0]), time_on(parts[2], parts[0], parts[1])};
  }
  const auto time = time_on(parts[0], parts[1], parts[2]);
  return {time, time};
}

}  // namespace trellis::detail
