#pragma once

#include <string_view>
#include <trellis/models/data/options.hpp>

namespace trellis::detail {

/// The options, with the format filled in from the file's name or the start of its text, and with
/// what that format implies.
DataOptions with_format(DataOptions options, std::string_view text, std::string_view source,
                        const ColumnTypes& types);

}  // namespace trellis::detail
