#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <trellis/models/data/roles.hpp>
#include <vector>

namespace trellis::detail {

/// Throws InvalidInput if the cell is empty.
std::string_view sequence_name(const TextTable& table, std::size_t row, std::size_t column);

struct EmptyRow {
  std::size_t line;
  bool is_blank;  ///< Whether it lacks even delimiters.
};

/// What the empty row stands for, if the options do not say. Adds a warning that says so, or throws
/// InvalidInput if the table leaves it open.
EmptyRows meaning_of(EmptyRow row, const TextTable& table, const Roles& roles,
                     std::vector<std::string>& warnings);

/// Which rows of a table are the steps of which sequence.
struct Steps {
  LongList<std::uint32_t> rows;  ///< Of every step, sequence after sequence.
  std::vector<std::size_t> lengths;
  std::vector<std::string> names;  ///< In order of first appearance; else "1", "2", ..
};

/// Warns if the rows' dates or indices are not evenly spaced.
Steps find_steps(const TextTable& table, const Roles& roles, const DataOptions& options,
                 std::vector<std::string>& warnings);

}  // namespace trellis::detail
