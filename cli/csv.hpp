#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "output.hpp"
#include "text.hpp"

namespace trellis::cli {

/// Names that are written again and again, escaped once.
class CsvNames {
 public:
  explicit CsvNames(const std::vector<std::string>& names) {
    for (const std::string& name : names) cells_.push_back(csv_text(name));
  }
  std::string_view operator[](std::size_t index) const { return cells_[index]; }

 private:
  std::vector<std::string> cells_;
};

/// Writes a table cell by cell, to a file or to "-". NaN is written as NA.
class Csv {
 public:
  explicit Csv(const std::string& path = "-") : output_(path) {}

  void text(std::string_view cell) {
    is_plain(cell) ? next().write(cell) : next().write(csv_text(cell));
  }
  /// One cell for each name, as in "smoothed_Fair".
  void headers(std::string_view prefix, const std::vector<std::string>& names) {
    for (const std::string& name : names) text(std::string(prefix) + name);
  }
  void name(const CsvNames& names, std::size_t index) { next().write(names[index]); }
  void count(std::size_t cell) { next().number(cell); }
  void number(double cell) { std::isnan(cell) ? missing() : next().number(cell); }
  void numbers(std::span<const double> cells) {
    for (const double cell : cells) number(cell);
  }
  void missing(std::size_t cells = 1) {
    for (; cells > 0; --cells) next().write("NA");
  }

  void end_row() {
    output_.write('\n');
    within_row_ = false;
  }
  Output& output() { return output_; }
  void close() { output_.close(); }

 private:
  Output& next() {
    if (std::exchange(within_row_, true)) output_.write(',');
    return output_;
  }

  Output output_;
  bool within_row_ = false;
};

}  // namespace trellis::cli
