#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <system_error>
#include <trellis/errors.hpp>
#include <trellis/models/data/text.hpp>
#include <trellis/models/limits.hpp>

namespace trellis::detail {
namespace {

/// How much of the start is whole blocks of ASCII, which the compiler tests in vectors.
std::size_t ascii_blocks(std::string_view text) {
  constexpr std::size_t block = 128;
  std::size_t size = 0;
  for (; size + block <= text.size(); size += block) {
    std::uint8_t most = 0;  // less one, so that a zero byte is the largest
    for (std::size_t at = 0; at < block; ++at) {
      most = std::max(most, static_cast<std::uint8_t>(text[size + at] - 1));
    }
    if (most >= 0x7F) break;
  }
  return size;
}

std::size_t line_length(std::string_view text) {
  return std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
}

}  // namespace

std::string source_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

Text read_text(const std::filesystem::path& path) {
  const auto unreadable = [&] {
    const int cause = errno;
    return InvalidInput("cannot read {}: {}", source_name(path),
                        std::generic_category().message(cause));
  };
  Text text;
  const auto make_room = [&](std::uintmax_t bytes) {
    if (bytes > most_text_bytes) {
      throw InvalidInput("{} is larger than the limit of 4 GB; split it", source_name(path));
    }
    if (bytes <= text.capacity()) return;
    const std::size_t room = std::max<std::size_t>(bytes, 2 * text.capacity());
    require_memory(bytes_of<char>(room + text.size()), "reading " + source_name(path));
    text.reserve(room);
  };
  const auto close = [](std::FILE* file) { file == stdin || std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
  if (!file) throw unreadable();

  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) make_room(size);
  std::array<char, 1U << 16U> chunk;
  while (std::feof(file.get()) == 0) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get()) != 0) throw unreadable();
    make_room(text.size() + count);
    text.append(chunk.data(), count);
  }
  return text;
}

void check_utf8(std::string_view text, std::string_view source, std::size_t first_line) {
  if (text.starts_with("\x1F\x8B")) {
    throw InvalidInput("{} is compressed with gzip; unpack it, or pipe it through zcat and pass -",
                       source);
  }
  if (text.starts_with("\x93NUMPY")) {
    throw InvalidInput(
        "{} is a NumPy array, not text; infer, total, compare and sample take a pair of them, as "
        "in "
        "trellis infer PAIRWISE.npy UNARY.npy",
        source);
  }
  namespace utf = boost::locale::utf;
  for (auto at = text.begin() + ascii_blocks(text); at != text.end();) {
    const auto start = at;
    const utf::code_point point = utf::utf_traits<char>::decode(at, text.end());
    if (point == utf::illegal || point == utf::incomplete || point == 0) {
      throw InvalidInput("{}, line {}: this is not UTF-8 text; save the file as text in UTF-8",
                         source, first_line + std::count(text.begin(), start, '\n'));
    }
    if (point == '\n') at += ascii_blocks({at, text.end()});
  }
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

bool is_blank(std::string_view text) {
  return without_byte_order_mark(text).find_first_not_of(" \t\r\n") == text.npos;
}

std::string_view after_lines(std::string_view text, std::size_t count) {
  for (; count > 0 && !text.empty(); --count) take_line(text);
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, line_length(text));
  text.remove_prefix(line.size());
  // A file that was converted twice has two carriage returns before each line feed.
  const std::size_t end = text.starts_with("\r\r\n") ? 3 : text.starts_with("\r\n") ? 2 : 1;
  text.remove_prefix(std::min(end, text.size()));
  return without_byte_order_mark(line);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

}  // namespace trellis::detail
