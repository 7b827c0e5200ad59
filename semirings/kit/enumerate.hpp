#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/semiring.hpp>
#include <vector>

// The definitions that the engine must agree with, in exponential time.
namespace trellis::kit {

/// Visits every sequence of states, feasible or not.
template <Chain C, std::invocable<std::span<const State>> Visit>
void for_each_path(const C& chain, Visit visit) {
  std::vector<State> states(chain.length());
  for (std::size_t step = 0; step < states.size();) {
    visit(std::span<const State>(states));
    for (step = 0; step < states.size() && ++states[step] == chain.states(step); ++step) {
      states[step] = 0;
    }
  }
}

/// The times of one path's lifted factors, in order.
template <Semiring S, Chain C>
ValueOf<S> path_value(const S& semiring, const C& chain, std::span<const State> states) {
  ValueOf<S> value = semiring.one();
  const auto apply = [&](auto log_weight, Site site) {
    value = semiring.times(value, lift(semiring, static_cast<RealOf<S>>(log_weight), site));
  };
  const std::size_t last = states.size() - 1;
  for (std::size_t step = 0; step <= last; ++step) {
    const std::size_t state = states[step];
    if (step == 0 && (has_initial(chain) || initial(chain, state) != 0)) {
      apply(initial(chain, state), {Factor::initial, step, state, state});
    }
    apply(chain.unary(step, state), {Factor::unary, step, state, state});
    if (step < last) {
      const std::size_t to = states[step + 1];
      apply(chain.pairwise(step, state, to), {Factor::pairwise, step, state, to});
    } else if (has_final(chain) || final(chain, state) != 0) {
      apply(final(chain, state), {Factor::final, step, state, state});
    }
  }
  return value;
}

/// The plus of `path_value` over the paths that `wanted` accepts.
template <Semiring S, Chain C, std::predicate<std::span<const State>> Wanted>
ValueOf<S> enumerate_paths(const S& semiring, const C& chain, Wanted wanted) {
  ValueOf<S> sum = semiring.zero();
  for_each_path(chain, [&](std::span<const State> states) {
    if (wanted(states)) sum = semiring.plus(sum, path_value(semiring, chain, states));
  });
  return sum;
}

template <Semiring S, Chain C>
ValueOf<S> enumerate_paths(const S& semiring, const C& chain) {
  return enumerate_paths(semiring, chain, [](std::span<const State>) { return true; });
}

}  // namespace trellis::kit
