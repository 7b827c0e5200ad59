#pragma once

#include <cstddef>
#include <trellis/models/memory.hpp>

namespace trellis::cli {

inline constexpr std::size_t most_paths = 1'000'000;  ///< For --n-best and --draws.

}  // namespace trellis::cli
