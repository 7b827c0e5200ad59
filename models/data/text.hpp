#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <trellis/detail/buffer.hpp>
#include <vector>

namespace trellis::detail {

/// The bytes of a file, which may be large.
using Text = std::basic_string<char, std::char_traits<char>, TableAllocator<char>>;

/// Something for each of its lines or cells.
template <class T>
using LongList = std::vector<T, TableAllocator<T>>;

/// Places in a text are held in 32 bits.
inline constexpr std::size_t most_text_bytes = 4'000'000'000;

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// How messages name a file; "-" is standard input.
std::string source_name(const std::filesystem::path& path);

/// The bytes of a file or of standard input. Throws InvalidInput if it is unreadable or too large.
Text read_text(const std::filesystem::path& path);

/// Throws InvalidInput, with the line, unless the text is UTF-8.
void check_utf8(std::string_view text, std::string_view source, std::size_t first_line = 1);

std::string_view without_byte_order_mark(std::string_view text);

/// Whether the text holds nothing but spaces and line ends, after any byte-order mark.
bool is_blank(std::string_view text);

/// The text after its first `count` lines.
std::string_view after_lines(std::string_view text, std::size_t count);

/// Removes the first line and returns it, without its line end or any byte-order mark. Files that
/// were joined end to end have such marks further down too.
std::string_view take_line(std::string_view& text);

/// Removes and returns what comes before the first `separator`, which is removed too.
std::string_view take_until(std::string_view& text, char separator);

}  // namespace trellis::detail
