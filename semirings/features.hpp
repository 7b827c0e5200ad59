#pragma once

#include <cstddef>
#include <trellis/semiring.hpp>

// Additive features of a path: each gives a number for a factor, and a path has their sum.
namespace trellis {

/// How many times a path changes state.
struct Switches {
  static constexpr bool time_invariant = true;
  double operator()(Site site) const { return site.from != site.to ? 1 : 0; }
};

/// How many steps a path spends in one state.
struct Visits {
  static constexpr bool time_invariant = true;
  std::size_t state;
  double operator()(Site site) const {
    return site.factor == Factor::unary && site.to == state ? 1 : 0;
  }
};

/// How many times a path makes one move.
struct Moves {
  static constexpr bool time_invariant = true;
  std::size_t from;
  std::size_t to;
  double operator()(Site site) const {
    return site.factor == Factor::pairwise && site.from == from && site.to == to ? 1 : 0;
  }
};

}  // namespace trellis
