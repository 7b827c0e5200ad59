#pragma once

#include <algorithm>
#include <cstddef>
#include <trellis/chain.hpp>
#include <trellis/detail/source.hpp>
#include <vector>

namespace trellis::detail {

/// The states that can be reached from `start`, along arcs that lead from `tail` to `head`.
template <class A>
std::vector<bool> reached(std::vector<A>& arcs, std::size_t states, State start, State A::* tail,
                          State A::* head) {
  std::ranges::sort(arcs, {}, tail);
  std::vector<bool> found(states);
  found[start] = true;
  for (std::vector<State> open{start}; !open.empty();) {
    const auto onward = std::ranges::equal_range(arcs, open.back(), {}, tail);
    open.pop_back();
    for (const A& arc : onward) {
      if (!found[arc.*head]) open.push_back(arc.*head);
      found[arc.*head] = true;
    }
  }
  return found;
}

/// Whether two states that can stay put cannot each reach the other, as in a left-to-right chain.
/// Only forbidden unary factors can then make it forget its start. The transitions are constant.
template <std::floating_point Real>
bool has_one_way_parts(const Source<Real>& source) {
  using A = Arc<Real>;
  std::vector<A> arcs;
  source.fill_arcs(0, arcs);
  const std::size_t states = source.states(0);
  const auto stays = [](const A& arc) { return arc.from == arc.to; };
  const auto first = std::ranges::find_if(arcs, stays);
  if (first == arcs.end() || arcs.size() == states * states) return false;
  const State start = first->from;
  const std::vector<bool> after = reached(arcs, states, start, &A::from, &A::to);
  const std::vector<bool> before = reached(arcs, states, start, &A::to, &A::from);
  return std::ranges::any_of(
      arcs, [&](const A& arc) { return stays(arc) && !(after[arc.from] && before[arc.from]); });
}

}  // namespace trellis::detail
