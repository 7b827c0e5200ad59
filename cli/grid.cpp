#include "grid.hpp"

#include <algorithm>
#include <trellis/models/data/cell_text.hpp>

#include "text.hpp"

namespace trellis::cli {
namespace {

std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

void print_row(Output& output, const Grid::Row& row, std::string (*escape)(std::string_view),
               std::string_view between) {
  for (std::size_t column = 0; column < row.size(); ++column) {
    output.print("{}{}", column > 0 ? between : "", escape(row[column]));
  }
}

}  // namespace

bool Grid::is_numeric(std::size_t column) const {
  return std::all_of(rows_.begin() + 1, rows_.end(), [&](const Row& row) {
    return detail::means_missing(row[column]) || row[column] == "-inf" ||
           row[column].find_first_not_of("0123456789+-.e%") == std::string::npos;
  });
}

void Grid::print(Output& output, std::size_t left_out) const {
  std::vector<std::string> lines(rows_.size());
  for (std::size_t column = 0; column < rows_.front().size(); ++column) {
    std::size_t width = 0;
    for (const Row& row : rows_) width = std::max(width, characters(printable(row[column])));
    const bool aligns_right = is_numeric(column);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::string cell = printable(rows_[row][column]);
      const std::string padding(width - characters(cell), ' ');
      lines[row] += "  " + (aligns_right ? padding + cell : cell + padding);
    }
  }
  for (const std::string_view line : lines) {
    output.print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
  if (left_out > 0) output.print("  ... and {} more\n", left_out);
}

void Grid::print(Output& output, Format format) const {
  if (format == Format::markdown) return print_markdown(output);
  if (format == Format::latex) return print_latex(output);
  if (format != Format::csv) return print(output);
  for (const Row& row : rows_) {
    print_row(output, row, csv_text, ",");
    output.write('\n');
  }
}

void Grid::print_markdown(Output& output) const {
  for (const Row& row : rows_) {
    output.write("| ");
    print_row(output, row, markdown_text, " | ");
    output.write(" |\n");
    if (&row != &rows_.front()) continue;
    for (std::size_t column = 0; column < row.size(); ++column) {
      output.write(is_numeric(column) ? "| ---: " : "| --- ");
    }
    output.write("|\n");
  }
}

void Grid::print_latex(Output& output) const {
  output.write("\\begin{tabular}{");
  for (std::size_t column = 0; column < rows_.front().size(); ++column) {
    output.write(is_numeric(column) ? 'r' : 'l');
  }
  output.write("}\n\\hline\n");
  for (const Row& row : rows_) {
    print_row(output, row, latex_text, " & ");
    output.write(&row == &rows_.front() ? " \\\\\n\\hline\n" : " \\\\\n");
  }
  output.write("\\hline\n\\end{tabular}\n");
}

}  // namespace trellis::cli
