#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <trellis/detail/adapt.hpp>
#include <trellis/errors.hpp>
#include <trellis/expanded.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// A deterministic finite automaton that reads the states of a path, from the first step on.
struct Automaton {
  /// As a next node, refuses the path whatever follows.
  static constexpr State reject = ~State{0};

  Table<State> next;  ///< Node by state read.
  std::vector<State> accepting;
  State start = 0;

  /// From `next(node, state)` and `accepts(node)`, starting in node 0.
  /// Throws InvalidInput past `expansion_limit`.
  template <std::invocable<std::size_t, std::size_t> Next, std::predicate<std::size_t> Accepts>
  static Automaton from(std::size_t nodes, std::size_t states, Next next, Accepts accepts) {
    check_size(nodes, states);
    Automaton automaton{{nodes, states}, {}};
    for (State node = 0; node < nodes; ++node) {
      for (std::size_t state = 0; state < states; ++state) {
        automaton.next(node, state) = static_cast<State>(next(std::size_t{node}, state));
      }
      if (accepts(std::size_t{node})) automaton.accepting.push_back(node);
    }
    return automaton;
  }

  static void check_size(std::size_t nodes, std::size_t states) {
    if (nodes == 0 || states == 0 || nodes > expansion_limit / states) {
      throw InvalidInput("the automaton has {} nodes by {} states; it must have 1 to {} entries",
                         nodes, states, expansion_limit);
    }
  }

  /// Throws InvalidInput if it names a node that it does not have.
  void check() const {
    check_size(next.rows(), next.columns());
    const auto check_node = [&](State node, const char* role) {
      if (node < next.rows()) return;
      throw InvalidInput("the automaton {} node {}, but has only {} nodes", role, node,
                         next.rows());
    };
    check_node(start, "starts in");
    for (const State node : accepting) check_node(node, "accepts");
    for (const State node : next.entries()) {
      if (node != reject) check_node(node, "moves to");
    }
  }
};

/// Accepts the paths over `states` states that change state at most `switches` times.
inline Automaton at_most_switches(std::size_t states, std::size_t switches) {
  Automaton::check_size(std::max<std::size_t>(switches, 1), states);
  // After the start, node 1 + count * states + state.
  const auto next = [=](std::size_t node, std::size_t state) -> std::size_t {
    const std::size_t count =
        node == 0 ? 0 : ((node - 1) / states) + ((node - 1) % states != state ? 1 : 0);
    return count > switches ? Automaton::reject : 1 + (count * states) + state;
  };
  return Automaton::from(1 + ((switches + 1) * states), states, next,
                         [](std::size_t) { return true; });
}

/// Accepts the paths over `states` states that go through `pattern` at consecutive steps.
inline Automaton containing(std::size_t states, const std::vector<State>& pattern) {
  // A node is the length of the longest prefix of the pattern that the path ends in.
  const std::size_t whole = pattern.size();
  Automaton automaton = Automaton::from(
      whole + 1, states, [=](std::size_t node, std::size_t) { return node == whole ? whole : 0; },
      [=](std::size_t node) { return node == whole; });
  for (State node = 0, fallback = 0; node < whole; ++node) {
    if (pattern[node] >= states) {
      throw InvalidInput("entry {} of the pattern is state {}, but there are only {} states", node,
                         pattern[node], states);
    }
    if (node > 0) std::ranges::copy(automaton.next.row(fallback), automaton.next.row(node).begin());
    fallback = std::exchange(automaton.next(node, pattern[node]), node + 1);
  }
  return automaton;
}

/// Accepts exactly the paths that `automaton` does not.
inline Automaton negated(const Automaton& automaton) {
  automaton.check();
  const std::size_t sink = automaton.next.rows();
  std::vector<bool> accepted(sink + 1);
  for (const State node : automaton.accepting) accepted[node] = true;
  const auto next = [&](std::size_t node, std::size_t state) {
    return node == sink ? sink : std::min<std::size_t>(automaton.next(node, state), sink);
  };
  Automaton result = Automaton::from(sink + 1, automaton.next.columns(), next,
                                     [&](std::size_t node) { return !accepted[node]; });
  result.start = automaton.start;
  return result;
}

/// The paths of a chain, or of each sequence of a batch, that the automaton accepts, with their
/// scores unchanged. A step costs O(nodes) times as much. Throws InvalidInput if they do not fit.
template <InputHolder Input>
auto constrained(Input&& input, const Automaton& automaton) {
  automaton.check();
  const std::size_t states = automaton.next.columns();
  if (const std::size_t most = most_states(chain_of(input)); most != 0 && most != states) {
    throw InvalidInput("the automaton reads {} states, but the chain has {}", states, most);
  }
  detail::Machine machine;
  machine.start = automaton.start;
  for (std::size_t node = 0; node < automaton.next.rows(); ++node) {
    for (State state = 0; state < states; ++state) {
      const State target = automaton.next(node, state);
      if (target != Automaton::reject) machine.moves.push_back({state, target, 0});
    }
    machine.close_memory(false);
  }
  for (const State node : automaton.accepting) machine.accepting[node] = true;
  return detail::adapt<Expanded>(std::forward<Input>(input),
                                 detail::Expansion(std::move(machine), states));
}

}  // namespace trellis
