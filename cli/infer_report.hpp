#pragma once

#include <cstddef>

#include "input.hpp"

namespace trellis::cli {

/// Prints the five answers for people. No table has more than `rows` rows, but for the best paths.
void print_inference(const Input& input, std::size_t paths, std::size_t rows);

}  // namespace trellis::cli
