#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace trellis::cli {

/// Whether it is a usual name, number or date, which CSV and JSON take as it is.
bool is_plain(std::string_view text);

/// Text from a user's file that stays text: on a terminal, in a spreadsheet, and so on.
std::string printable(std::string_view text);
std::string csv_text(std::string_view text);
std::string json_text(std::string_view text);
std::string markdown_text(std::string_view text);
std::string latex_text(std::string_view text);
std::string xml_text(std::string_view text);

/// Whether a byte of UTF-8 is the first of a character.
inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }
/// Cut to `most` characters, the last of which is then an ellipsis.
std::string shortened(std::string_view text, std::size_t most = 24);

/// Numbers for people: four decimals, or four digits and an exponent if that would say too little.
std::string decimal(double value);
/// The exponential of a logarithm, in the same style, however far below every double it is.
std::string from_log(double logarithm);
/// Six significant digits, for numbers in the user's own units.
std::string significant(double value);
std::string percent(double share);

/// The first few, with commas between them.
std::string listed(const std::vector<std::string>& items);

/// "1 step", "2 steps".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace trellis::cli
