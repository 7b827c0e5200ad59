#pragma once

#include <cmath>
#include <cstddef>
#include <trellis/function_chain.hpp>

namespace trellis::test {

/// Independent steps, each in state 1 with probability 3/4, and one far outlier that both states
/// explain equally badly. Its log-weight has no digits left for the others.
inline auto coin_flips(std::size_t length) {
  return FunctionChain(
      length, 2, [](std::size_t step, std::size_t) { return step == 5 ? -5e13 : -1.0; },
      [](std::size_t, std::size_t to) { return std::log(to == 1 ? 0.75 : 0.25); },
      [](std::size_t state) { return std::log(state == 1 ? 0.75 : 0.25); });
}

/// Left to right. State 0 falls 2,000 nats behind, and is then the only one that can go on.
inline auto drifting() {
  return FunctionChain(
      401, 2,
      [](std::size_t step, std::size_t state) {
        return step == 400 ? std::log(state == 0 ? 1.0 : 0.0) : (state == 0 ? -5.0 : 0.0);
      },
      [](std::size_t from, std::size_t to) { return std::log(to < from ? 0.0 : 0.5); });
}

}  // namespace trellis::test
