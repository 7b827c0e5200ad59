#pragma once

#include <cstddef>
#include <string_view>

namespace trellis::cli {

inline constexpr std::size_t most_paths = 1'000'000;  ///< For --n-best and --draws.

/// Throws InvalidInput if `what` needs more bytes than the machine has, or this process may use.
void require_memory(double bytes, std::string_view what);

/// The bytes in a table of `T`.
template <class T>
double bytes_of(std::size_t rows, std::size_t columns) {
  return static_cast<double>(rows) * static_cast<double>(columns) * sizeof(T);
}

}  // namespace trellis::cli
