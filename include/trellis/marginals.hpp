#pragma once

#include <cstddef>
#include <trellis/chain.hpp>
#include <trellis/messages.hpp>
#include <trellis/semiring.hpp>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// Entry (t, s) is the plus over the paths that are in state s at step t, so the plus of any row is
/// the total. Nothing is normalised or divided out. O(T K^2) time.
template <Isa isa = native_isa, Semiring S, Chain C>
Table<ValueOf<S>> marginals(const S& semiring, const C& chain) {
  const auto before = forward<isa>(semiring, chain);
  const auto after = backward<isa>(semiring, chain);
  Table<ValueOf<S>> table(chain.length(), most_states(chain), semiring.zero());
  for (std::size_t step = 0; step < table.rows(); ++step) {
    for (std::size_t state = 0; state < chain.states(step); ++state) {
      table(step, state) = semiring.times(before(step, state), after(step, state));
    }
  }
  return table;
}

/// Entry (from, to) of table t is the plus over the paths that make that move from step t to step
/// t + 1. O(T K^2) time and memory.
template <Isa isa = native_isa, Semiring S, Chain C>
std::vector<Table<ValueOf<S>>> pair_marginals(const S& semiring, const C& chain) {
  using Real = RealOf<S>;
  const auto before = forward<isa>(semiring, chain);
  const auto after = backward<isa>(semiring, chain);
  std::vector<Table<ValueOf<S>>> tables;
  std::vector<ValueOf<S>> onward;
  for (std::size_t step = 0, next = 1; next < chain.length(); ++step, ++next) {
    onward.clear();
    for (std::size_t to = 0; to < chain.states(next); ++to) {
      const Site site{Factor::unary, next, to, to};
      const auto unary = lift(semiring, static_cast<Real>(chain.unary(next, to)), site);
      onward.push_back(semiring.times(unary, after(next, to)));
    }
    auto& table = tables.emplace_back(chain.states(step), chain.states(next), semiring.zero());
    for_each_arc(chain, step, [&](std::size_t from, std::size_t to, auto log_weight) {
      const Site site{Factor::pairwise, step, from, to};
      const auto move = lift(semiring, static_cast<Real>(log_weight), site);
      table(from, to) = semiring.times(semiring.times(before(step, from), move), onward[to]);
    });
  }
  return tables;
}

}  // namespace trellis
