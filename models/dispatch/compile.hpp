#pragma once

#include <trellis/isa.hpp>

namespace trellis::detail {

template <Isa isa, class J>
typename J::Result run_compiled(const J& job) {
  return job.template run<isa>();
}

}  // namespace trellis::detail

/// Puts a job in the library, for the instruction set that this file is being compiled for.
#define TRELLIS_COMPILE(...)                                                                    \
  template __VA_ARGS__::Result trellis::detail::run_compiled<trellis::Isa::TRELLIS_TARGET_ISA>( \
      const __VA_ARGS__&)
