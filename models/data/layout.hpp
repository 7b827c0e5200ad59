#pragma once

#include <cstddef>
#include <string_view>
#include <trellis/models/data/cells.hpp>
#include <trellis/models/data/options.hpp>

namespace trellis::detail {

/// The shape of a table is judged by this many rows.
inline constexpr std::size_t sample_rows = 200;

/// Tab, semicolon or comma: the one that splits the most lines alike.
char find_delimiter(std::string_view text, const DataOptions& options);

/// Where a table starts.
struct Top {
  std::size_t row;
  bool is_header;
  bool lacks_index_name;  ///< R leaves the column of row numbers out of the header.
};

/// Passes over any title. `cells` has a row that is not empty. Throws InvalidInput if the first row
/// of the table could be either names or data.
Top find_top(const Cells& cells, const ColumnTypes& types, const DataOptions& options,
             std::string_view source, bool may_lack_index_name);

/// Whether the cell is a usual header, or one that an option asks for.
bool names_a_column(std::string_view cell, const DataOptions& options);

/// Names that only ever label a row, and names that do so if the values rise or fall throughout.
bool names_a_time(std::string_view name);
bool may_name_a_time(std::string_view name);

}  // namespace trellis::detail
