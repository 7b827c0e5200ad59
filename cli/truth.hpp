#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input.hpp"

namespace trellis::cli {

/// The true state of each step of the input, where it is known. The file's sequences are matched
/// by name, or if it has only one, its rows to the data's rows. `column` may be empty.
std::vector<std::optional<State>> read_truth(const std::string& path, const std::string& column,
                                             const Input& input);

}  // namespace trellis::cli
