#include <csv.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <new>
#include <trellis/errors.hpp>
#include <trellis/models/data/cell_text.hpp>
#include <trellis/models/data/cells.hpp>
#include <trellis/models/limits.hpp>
#include <utility>

namespace trellis::detail {
namespace {

/// It counts in bytes, block by block, which the compiler does in vectors.
std::size_t count_of(char wanted, std::string_view text) {
  constexpr std::size_t block = 128;
  std::size_t count = 0;
  text.remove_prefix(std::min(text.find(wanted), text.size()));
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < block; ++at)
      in_block += static_cast<std::uint8_t>(text[at] == wanted);
    count += in_block;
  }
  return count + std::ranges::count(text, wanted);
}

/// The start of the text, to the end of the last line that holds a quote.
std::string_view quoted_part(std::string_view text) {
  std::size_t end = 0;
  constexpr std::size_t block = 4096;  // a forward search is the fast one
  for (std::size_t at = text.find('"'); at != text.npos; at = text.find('"', end)) {
    end = std::min(at + block, text.size());
  }
  if (end == 0) return {};
  return text.substr(
      0, std::min(text.find_first_of("\r\n", text.rfind('"', end)), text.size() - 1) + 1);
}

}  // namespace

/// Packs cells over the text that has already been split.
struct Cells::Builder {
  Cells& cells;
  char delimiter;
  bool has_line_feeds = cells.any_cell_holds('\n');
  bool after_carriage_return = false;
  std::uint32_t lines = 0;

  std::size_t cells_in_row() const {
    return cells.bounds_.size() - 1 - cells.rows_.back().first_cell;
  }

  void add_cell(std::string_view cell) {
    if (cell.empty() && delimiter == ' ') return;
    const std::uint32_t start = cells.bounds_.back();
    if (!cell.empty()) std::memmove(cells.text_.data() + start, cell.data(), cell.size());
    cells.bounds_.push_back(start + cell.size());
  }

  /// Any run of carriage returns before a line feed is part of one line end.
  void end_row(int terminator) {
    if (cells_in_row() == 0) {
      if (terminator == '\r' && has_line_feeds) return;
      if (terminator == '\n' && std::exchange(after_carriage_return, false)) return;
    }
    after_carriage_return = terminator == '\r';
    cells.rows_.push_back({static_cast<std::uint32_t>(cells.bounds_.size() - 1), ++lines});
  }

  /// False if a quote is misplaced.
  bool split_quoted(std::string_view text, Quotes quotes) {
    csv_parser parser;
    csv_init(&parser,
             CSV_REPALL_NL | (quotes == Quotes::strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
    const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
    csv_set_delim(&parser, delimiter);
    csv_set_blk_size(&parser, 1U << 16U);

    const auto on_cell = [](void* data, std::size_t size, void* builder) {
      const std::string_view cell(static_cast<const char*>(data), size);
      static_cast<Builder*>(builder)->lines += std::ranges::count(cell, '\n');
      static_cast<Builder*>(builder)->add_cell(cell);
    };
    const auto on_row = [](int terminator, void* builder) {
      static_cast<Builder*>(builder)->end_row(terminator);
    };
    if (csv_parse(&parser, text.data(), text.size(), on_cell, on_row, this) == text.size() &&
        csv_fini(&parser, on_cell, on_row, this) == 0) {
      return true;
    }
    if (csv_error(&parser) != CSV_EPARSE) throw std::bad_alloc();
    return false;
  }

  /// Without quotes, a cell is whatever lies between two marks. Searching for them is several
  /// times as fast as a parser that takes a byte at a time.
  void split_plain(const char* text) {
    const std::array marks{delimiter, '\r', '\n', '\0'};
    for (bool within_row = false; *text != '\0' || within_row;) {
      const std::size_t size = std::strcspn(text, marks.data());
      const std::string_view cell = trimmed({text, size});
      const char mark = text[size];
      const bool is_cell = within_row || mark == delimiter || !cell.empty();
      if (is_cell) add_cell(cell);
      within_row = mark == delimiter;
      if (!within_row && (is_cell || mark != '\0')) end_row(mark);
      text += mark == '\0' ? size : size + 1;
    }
  }
};

Cells::Cells(Text text, char delimiter, Quotes quotes, std::string_view source,
             std::size_t first_line)
    : text_(std::move(text)), first_line_(first_line) {
  // With room for everything, the callbacks never throw through libcsv's C frames.
  const std::size_t rows = count_of('\n', text_) + count_of('\r', text_) + 2;
  const std::size_t cells = rows + count_of(delimiter, text_);
  require_memory(
      bytes_of<char>(text_.size()) + bytes_of<Row>(rows) + bytes_of<std::uint32_t>(cells),
      "reading " + std::string(source));
  rows_.reserve(rows);
  bounds_.reserve(cells);

  Builder builder{*this, delimiter};
  const std::string_view quoted = quoted_part(text_);
  if (!quoted.empty() && !builder.split_quoted(quoted, quotes)) {
    throw InvalidInput(
        "{}, line {}, column {}: a quote is misplaced or never closed; put the whole cell in "
        "quotes, and double any quote inside it",
        source, first_line + builder.lines, builder.cells_in_row() + 1);
  }
  builder.split_plain(text_.c_str() + quoted.size());
  text_.resize(bounds_.back());
}

void Cells::add_row(std::span<const std::string_view> cells, std::size_t line) {
  for (const std::string_view cell : cells) {
    text_ += cell;
    bounds_.push_back(text_.size());
  }
  rows_.back().lines_before = line - 1;
  rows_.push_back({static_cast<std::uint32_t>(bounds_.size() - 1), 0});
}

std::size_t Cells::filled(std::size_t row) const {
  std::size_t count = 0;
  for (std::size_t column = 0; column < width(row); ++column) {
    count += (*this)(row, column).empty() ? 0 : 1;
  }
  return count;
}

}  // namespace trellis::detail
