#include <csv.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>
#include <system_error>
#include <trellis/errors.hpp>
#include <trellis/models/data/cells.hpp>

namespace trellis::detail {

bool is_blank(std::string_view text) {
  const std::size_t start = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  return text.find_first_not_of(" \t\r\n", start) == text.npos;
}

std::string source_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

std::string read_text(const std::filesystem::path& path) {
  const auto unreadable = [&] {
    return InvalidInput("cannot read {}: {}", source_name(path),
                        std::generic_category().message(errno));
  };
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes <= most_text_bytes) return;
    throw InvalidInput("{} is larger than the limit of 4 GB; split it", source_name(path));
  };
  const auto close = [](std::FILE* file) { file == stdin || std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"));
  if (!file) throw unreadable();

  std::string text;
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(size);
    text.reserve(size);
  }
  std::array<char, 1U << 16U> chunk;
  while (std::feof(file.get()) == 0) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (std::ferror(file.get()) != 0) throw unreadable();
    check_size(text.size() + count);
    text.append(chunk.data(), count);
  }
  return text;
}

void check_utf8(std::string_view text, std::string_view source, std::size_t first_line) {
  if (text.starts_with("\x1F\x8B")) {
    throw InvalidInput("{} is compressed with gzip; unpack it, or pipe it through zcat and pass -",
                       source);
  }
  namespace utf = boost::locale::utf;
  for (auto at = text.begin(); at != text.end();) {
    const auto start = at;
    const utf::code_point point = utf::utf_traits<char>::decode(at, text.end());
    if (point == utf::illegal || point == utf::incomplete || point == 0) {
      throw InvalidInput("{}, line {}: this is not UTF-8 text; save the file as text in UTF-8",
                         source, first_line + std::count(text.begin(), start, '\n'));
    }
  }
}

/// Receives libcsv's callbacks. Cells are packed over the text that has already been parsed.
struct Cells::Builder {
  Cells& cells;
  bool drops_empty_cells;
  bool has_quotes = cells.any_cell_holds('"');
  bool has_line_feeds = cells.any_cell_holds('\n');
  bool after_carriage_return = false;
  std::uint32_t lines = 0;

  std::size_t cells_in_row() const {
    return cells.bounds_.size() - 1 - cells.rows_.back().first_cell;
  }

  static void add_cell(void* data, std::size_t size, void* builder) {
    auto& self = *static_cast<Builder*>(builder);
    if (size == 0 && self.drops_empty_cells) return;
    const std::uint32_t start = self.cells.bounds_.back();
    char* const cell = self.cells.text_.data() + start;
    if (size != 0) std::memcpy(cell, data, size);
    if (self.has_quotes) self.lines += std::count(cell, cell + size, '\n');
    self.cells.bounds_.push_back(start + size);
  }

  /// Any run of carriage returns before a line feed is part of one line end.
  static void end_row(int terminator, void* builder) {
    auto& self = *static_cast<Builder*>(builder);
    if (self.cells_in_row() == 0) {
      if (terminator == '\r' && self.has_line_feeds) return;
      if (terminator == '\n' && std::exchange(self.after_carriage_return, false)) return;
    }
    self.after_carriage_return = terminator == '\r';
    const auto next_cell = static_cast<std::uint32_t>(self.cells.bounds_.size() - 1);
    self.cells.rows_.push_back({next_cell, ++self.lines});
  }
};

Cells::Cells(std::string text, char delimiter, Quotes quotes, std::string_view source,
             std::size_t first_line)
    : text_(std::move(text)), first_line_(first_line) {
  // With room for everything, the callbacks never throw through libcsv's C frames.
  std::size_t line_ends = 0;
  std::size_t delimiters = 0;
  for (const char c : text_) {
    line_ends += c == '\n' || c == '\r' ? 1 : 0;
    delimiters += c == delimiter ? 1 : 0;
  }
  rows_.reserve(line_ends + 2);
  bounds_.reserve(line_ends + delimiters + 2);

  csv_parser parser;
  csv_init(&parser, CSV_REPALL_NL | (quotes == Quotes::strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, delimiter);
  csv_set_blk_size(&parser, 1U << 16U);

  Builder builder{*this, delimiter == ' '};
  if (csv_parse(&parser, text_.data(), text_.size(), Builder::add_cell, Builder::end_row,
                &builder) != text_.size() ||
      csv_fini(&parser, Builder::add_cell, Builder::end_row, &builder) != 0) {
    if (csv_error(&parser) != CSV_EPARSE) throw std::bad_alloc();
    throw InvalidInput(
        "{}, line {}, column {}: a quote is misplaced or never closed; put the whole cell in "
        "quotes, and double any quote inside it",
        source, first_line + builder.lines, builder.cells_in_row() + 1);
  }
  text_.resize(bounds_.back());
}

std::size_t Cells::filled(std::size_t row) const {
  std::size_t count = 0;
  for (std::size_t column = 0; column < width(row); ++column) {
    count += (*this)(row, column).empty() ? 0 : 1;
  }
  return count;
}

}  // namespace trellis::detail
