#pragma once

#include <cstddef>
#include <span>

#include "canvas.hpp"
#include "input.hpp"

namespace trellis::cli {

/// Adds a panel for one column of the data, coloured by a path through all its steps.
void draw_column(Canvas& canvas, const Input& input, std::size_t column,
                 std::span<const State> path, double height);

}  // namespace trellis::cli
