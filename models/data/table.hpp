#pragma once

#include <memory>
#include <string>
#include <trellis/models/data/contents.hpp>
#include <trellis/models/data/options.hpp>
#include <trellis/models/data/text.hpp>

namespace trellis::detail {

/// Reads text in columns. Throws InvalidInput with the place and the cause.
std::shared_ptr<const Contents> read_table(Text text, std::string source, const ColumnTypes& types,
                                           const DataOptions& options);

}  // namespace trellis::detail
