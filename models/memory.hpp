#pragma once

#include <cstddef>
#include <string_view>

namespace trellis {

/// Throws InvalidInput if `what` needs more bytes than the machine has, or than this process or
/// its container may use.
void require_memory(double bytes, std::string_view what);

/// The bytes in a table of `T`.
template <class T>
double bytes_of(std::size_t rows, std::size_t columns = 1) {
  return static_cast<double>(rows) * static_cast<double>(columns) * sizeof(T);
}

}  // namespace trellis
