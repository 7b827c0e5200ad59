#pragma once

#include <cstddef>
#include <string_view>

namespace trellis {

/// The most paths to list or draw, and the most models to draw.
inline constexpr std::size_t most_paths = 1'000'000;
/// The most steps that a stream may look ahead.
inline constexpr std::size_t most_lag = 1'000'000;

/// Throws InvalidInput if `what` needs more bytes than the machine has, or than this process or
/// its container may use.
void require_memory(double bytes, std::string_view what);

/// The bytes in a table of `T`.
template <class T>
double bytes_of(std::size_t rows, std::size_t columns = 1) {
  return static_cast<double>(rows) * static_cast<double>(columns) * sizeof(T);
}

}  // namespace trellis
