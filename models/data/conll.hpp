#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <trellis/models/data/cells.hpp>
#include <trellis/models/data/options.hpp>
#include <vector>

namespace trellis::detail {

/// Whether the first lines are tokens and their tags, and not a table. Throws InvalidInput if
/// reading them as a table might take a token for the header.
bool looks_like_conll(std::string_view text, std::string_view source, const ColumnTypes& types,
                      const DataOptions& options);

/// A tab if the text has one, or else a space.
char conll_delimiter(std::string_view text);

/// A row for each token and an empty row for each break between sequences. Quotes are ordinary
/// text. Comments, document marks, and CoNLL-U's multiword tokens and empty nodes are left out.
Cells split_conll(std::string_view text, char delimiter, std::size_t first_line = 1);

/// A name for each column: "id" for one that numbers the tokens of each sequence, the standard's
/// names in CoNLL-U, and otherwise none.
std::vector<std::string> conll_names(const Cells& cells, std::size_t first_row);

}  // namespace trellis::detail
