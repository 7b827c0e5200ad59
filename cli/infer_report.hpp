#pragma once

#include <cstddef>
#include <trellis/semirings/counts.hpp>

#include "input.hpp"

namespace trellis::cli {

/// Prints the five answers for people. No table has more than `rows` rows, but for the best paths.
/// The counts in `smoothed` are pooled.
void print_inference(const Input& input, const Posteriors<double>& smoothed, std::size_t paths,
                     std::size_t rows);

}  // namespace trellis::cli
