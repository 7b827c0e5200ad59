#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <trellis/semirings/kit/enumerate.hpp>
#include <trellis/semirings/kit/random_chain.hpp>
#include <vector>

#include "support/catch.hpp"

namespace trellis::test {

/// Within `tolerance`, absolutely for small numbers and relatively for large ones.
inline bool near(double a, double b, double tolerance = 1e-11) {
  return a == b || std::abs(a - b) <= tolerance * std::max(1.0, std::min(std::abs(a), std::abs(b)));
}

template <class A, class B>
bool all_near(const A& a, const B& b, double tolerance = 1e-11) {
  return std::ranges::equal(a, b, [&](double x, double y) { return near(x, y, tolerance); });
}

/// Small enough to enumerate, with numbers of states on both sides of every register width.
inline std::vector<kit::ChainShape> small_shapes() {
  std::vector<kit::ChainShape> shapes;
  for (const auto& [steps, states] : {std::pair<std::size_t, std::size_t>{1, 1},
                                      {5, 1},
                                      {1, 5},
                                      {7, 2},
                                      {5, 3},
                                      {4, 4},
                                      {4, 5},
                                      {3, 7},
                                      {3, 8},
                                      {3, 9},
                                      {2, 16},
                                      {2, 17}}) {
    shapes.push_back({.steps = steps, .states = states, .boundaries = states % 2 == 0});
    shapes.push_back({.steps = steps, .states = states, .forbidden_share = 0.3, .ties = true});
    shapes.push_back({.steps = steps, .states = states, .forbidden_share = 0.1, .spread = 2000});
    shapes.push_back(
        {.steps = steps, .states = states, .forbidden_share = 0.2, .time_varying = true});
    shapes.push_back(
        {.steps = steps, .states = states, .time_varying = true, .varying_states = true});
  }
  shapes.push_back({.steps = 3, .states = 13, .forbidden_share = 0.7, .boundaries = false});
  shapes.push_back({.steps = 2, .states = 70, .forbidden_share = 0.1});
  return shapes;
}

/// Calls `check` with a seeded chain of each small shape.
template <class Real = double, class Check>
void for_small_chains(Check check) {
  std::uint64_t seed = 0;
  for (const auto& shape : small_shapes()) {
    INFO(fmt::format("seed {}: {} steps, {} states", ++seed, shape.steps, shape.states));
    check(kit::RandomChain<Real>(seed, shape));
  }
}

}  // namespace trellis::test
