#pragma once

#include <cstddef>
#include <trellis/automaton.hpp>
#include <trellis/evidence.hpp>
#include <trellis/models/in_states.hpp>
#include <trellis/semirings/probability_that.hpp>
#include <utility>

// Conditions on the states of a chain with durations.
namespace trellis {

/// The same condition on the nodes. Throws InvalidInput if it names a state that is not there.
template <ChainOrBatch Input>
Evidence for_nodes(const InStates<Input>& input, Evidence evidence) {
  for (Allowed& allowed : evidence) {
    if (input.stages.trivial() || allowed.step >= input.length()) continue;  // `Given` checks it.
    for (const State state : std::exchange(allowed.states, {})) {
      if (state >= input.states(allowed.step)) {
        throw InvalidInput("the evidence for step {} allows state {}, but there are only {} states",
                           allowed.step, state, input.states(allowed.step));
      }
      for (std::size_t stage = 0; stage < input.stages.per_state(); ++stage) {
        allowed.states.push_back(static_cast<State>(input.stages.node(state, stage)));
      }
    }
  }
  return evidence;
}

template <ChainOrBatch Input>
Automaton for_nodes(const InStates<Input>& input, Automaton automaton) {
  if (input.stages.trivial()) return automaton;
  const std::size_t states = automaton.next.columns();
  if (states != input.states(0)) {
    throw InvalidInput("the automaton reads {} states, but the model has {}", states,
                       input.states(0));
  }
  Automaton::check_size(automaton.next.rows(), input.stages.node(states, 0));
  automaton.next = input.stages.spread(automaton.next);
  return automaton;
}

template <ChainOrBatch Input>
auto given(InStates<Input> input, const Evidence& evidence) {
  const Evidence of_nodes = for_nodes(input, evidence);
  return InStates{given(std::move(input.nodes), of_nodes), input.stages};
}

/// This gives `probability_that` too.
template <Isa isa = fastest_isa, Chain C, class Condition>
double log_probability_that(const InStates<C>& chain, const Condition& condition) {
  return log_probability_that<isa>(chain.nodes, for_nodes(chain, condition));
}

}  // namespace trellis
