#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <trellis/models/data/options.hpp>
#include <trellis/models/data/text_table.hpp>
#include <vector>

namespace trellis::detail {

/// What each column of a table is for.
struct Roles {
  std::vector<std::size_t> values;  ///< The observation and then the covariates.
  std::optional<std::size_t> sequence;
  std::optional<std::size_t> time;  ///< The date or index that best labels a row.
  bool rows_are_labelled = false;   ///< By a sequence name, a date or an index.
};

/// Never picks a date or an index as a value by itself. Throws InvalidInput unless the values are
/// as many as `types` asks for.
Roles assign_roles(const TextTable& table, const ColumnTypes& types, const DataOptions& options,
                   std::vector<std::string>& warnings);

}  // namespace trellis::detail
