#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <trellis/errors.hpp>

namespace trellis::fuzz {

/// Each target defines this. Any exception that escapes is a finding.
void try_input(std::string_view bytes);

inline void check(bool holds) {
  if (!holds) std::abort();
}

/// Whether `read` ran without refusing its input, which is the only way that it may fail.
template <class Read>
bool is_accepted(Read read) {
  try {
    read();
    return true;
  } catch (const InvalidInput&) {
    return false;
  }
}

}  // namespace trellis::fuzz

// NOLINTNEXTLINE: libFuzzer's entry point, which one file of each program includes.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  trellis::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
