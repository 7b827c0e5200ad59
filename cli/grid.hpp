#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "output.hpp"

namespace trellis::cli {

enum class Format { text, markdown, latex, csv, json };

/// A small table for people to read. Columns of numbers are aligned right.
class Grid {
 public:
  using Row = std::vector<std::string>;

  explicit Grid(Row header) : rows_{std::move(header)} {}

  /// A short row is padded with empty cells.
  void add(Row row) {
    row.resize(rows_.front().size());
    rows_.push_back(std::move(row));
  }

  /// Indented and aligned. A last line tells of any rows that were left out.
  void print(Output& output, std::size_t left_out = 0) const;
  /// In any format but JSON.
  void print(Output& output, Format format) const;

 private:
  void print_markdown(Output& output) const;
  void print_latex(Output& output) const;
  bool is_numeric(std::size_t column) const;

  std::vector<Row> rows_;
};

}  // namespace trellis::cli
