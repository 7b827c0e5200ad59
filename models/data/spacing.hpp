#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <trellis/models/data/text_table.hpp>
#include <trellis/models/series.hpp>
#include <trellis/number.hpp>

namespace trellis::detail {

/// Watches a column of dates or indices for rows that are absent or out of order.
class SpacingCheck {
 public:
  void start_sequence();
  void see(const TextTable& table, std::size_t row, std::size_t column);

  /// Null unless the times so far are uneven, whether the day or the month comes first.
  const std::string* warning() const;

 private:
  struct Reading {
    bool is_readable = true;
    double last = missing;
    double least_gap = infinity<double>;
    double most_gap = 0;  ///< Infinite once the times have failed to rise.
    std::string warning;  ///< About the widest gap.
  };

  std::array<Reading, 2> readings_;  ///< Day first, and month first.
  std::string last_cell_;
};

}  // namespace trellis::detail
