// Chains from arrays and from other chains.
#include <trellis/array_chain.hpp>
#include <trellis/automaton.hpp>
#include <trellis/evidence.hpp>
#include <trellis/higher_order.hpp>
#include <trellis/models/constraints_in_states.hpp>
#include <trellis/sparse.hpp>

#include "suppliers.hpp"

namespace trellis::python {
namespace {

using namespace nb::literals;

/// A chain with initial and final factors from arrays, where an empty one is absent.
template <Chain C>
class Bounded : public Adaptor<C> {
 public:
  Bounded(C chain, Array<> initial, Array<> final)
      : Adaptor<C>(std::move(chain)), initial_(std::move(initial)), final_(std::move(final)) {}

  bool thread_safe() const { return true; }
  bool has_initial() const { return initial_.size() > 0; }
  bool has_final() const { return final_.size() > 0; }
  double initial(std::size_t state) const { return initial_.data()[state]; }
  double final(std::size_t state) const { return final_.data()[state]; }

 private:
  Array<> initial_;
  Array<> final_;
};

/// A chain over the arrays themselves, where they are row-major doubles.
Input array_input(nb::handle unary, nb::handle pairwise, nb::handle initial, nb::handle final,
                  nb::handle lengths) {
  const Observations scores = read_observations(unary, lengths);
  const std::size_t steps = scores.series().rows();
  const std::size_t states = scores.series().columns();
  if (scores.array.ndim() != 2 || scores.array.size() == 0) {
    throw InvalidInput("unary is {}; it must be steps by states, neither of them 0",
                       scores.array.shape_text());
  }
  const auto boundary = [&](nb::handle given, const char* name) {
    if (given.is_none()) return Array<>();
    Array<> array = read_array(given, name, 1);
    if (array.size() == states) return array;
    throw InvalidInput("{} has {} entries, but there are {} states", name, array.size(), states);
  };
  const Array<> first = boundary(initial, "initial");
  const Array<> last = boundary(final, "final");

  if (nb::isinstance<SparseTransitions>(pairwise)) {
    // Its pairwise factors, of which there could be far too many to hold, are never read.
    const auto scored = FunctionChain(
        steps, states,
        [data = scores.array.data(), states](std::size_t step, std::size_t state) {
          return data[(step * states) + state];
        },
        [](std::size_t /*from*/, std::size_t /*to*/) { return 0.0; });
    SparseChain chain(scored, nb::cast<SparseTransitions>(pairwise));
    return Input(AnyChain::of(Bounded(std::move(chain), first, last), scores.array),
                 scores.lengths);
  }

  const Array<> moves = read_array(pairwise, "pairwise");
  const std::size_t axes = moves.ndim();
  if ((axes != 2 && (axes != 3 || moves.shape(0) != steps - 1)) ||
      moves.shape(axes - 2) != states || moves.shape(axes - 1) != states) {
    throw InvalidInput("pairwise is {0}; it must be {1} by {1}, or {2} by {1} by {1}",
                       moves.shape_text(), states, steps - 1);
  }
  const ArrayChain<double> chain(states, scores.array.entries(), moves.entries(), first.entries(),
                                 last.entries());
  return Input(AnyChain::of(chain, scores.array, moves, first, last), scores.lengths);
}

void bind_chain(Suppliers& suppliers) {
  suppliers.chain
      .def(
          "__init__",
          [](Input* self, nb::handle unary, nb::handle pairwise, nb::handle initial,
             nb::handle final, nb::handle lengths) {
            new (self) Input(array_input(unary, pairwise, initial, final, lengths));
          },
          "unary"_a, "pairwise"_a, "initial"_a = nb::none(), "final"_a = nb::none(),
          "lengths"_a = nb::none(),
          "From log-weights: `unary` is T by K, and `pairwise` is K by K, T - 1 by K by K or a "
          "SparseTransitions, from "
          "by to. Minus infinity forbids.\n\nArrays of row-major doubles are not copied. Many "
          "sequences are a list of unary arrays, or one with `lengths`.")
      .def_prop_ro(
          "steps", [](const Input& self) { return self.chain.length(); },
          "The number of steps, in all the sequences together.")
      .def_prop_ro(
          "states", [](const Input& self) { return self.states(); },
          "The largest number of states at any step.")
      .def_prop_ro(
          "lengths", [](const Input& self) { return to_python(self.lengths()); },
          "Of each sequence, or None if this is just one.")
      .def("__repr__", [](const Input& self) {
        const auto parts = self.batch ? fmt::format("{} sequences, ", self.batch->size()) : "";
        return fmt::format("<trellis.Chain: {}{} steps, {} states>", parts, self.chain.length(),
                           self.states());
      });
  suppliers.model.def(
      "chain",
      [](const Model& self, nb::handle x, nb::handle lengths) {
        return self.input(x, lengths, Lifetime::object);
      },
      "x"_a, "lengths"_a = nb::none(), "The model and a copy of the data, as a Chain.");
}

SparseTransitions sparse_transitions(std::size_t states, nb::handle sources, nb::handle targets,
                                     nb::handle log_weights) {
  const auto from = from_python<std::vector<std::size_t>>(sources, "sources");
  const auto to = from_python<std::vector<std::size_t>>(targets, "targets");
  const auto weights = from_python<std::vector<double>>(log_weights, "log_weights");
  if (from.size() != to.size() || from.size() != weights.size()) {
    throw InvalidInput("there are {} sources, {} targets and {} log-weights; each move needs one",
                       from.size(), to.size(), weights.size());
  }
  std::vector<Transition> moves(from.size());
  for (std::size_t i = 0; i < moves.size(); ++i) moves[i] = {from[i], to[i], weights[i]};
  return {states, std::move(moves)};
}

Automaton automaton_of(nb::handle next, nb::handle accepting, State start) {
  const auto given = from_python<Table<double>>(next, "next");
  Automaton automaton{{given.rows(), given.columns()},
                      from_python<std::vector<State>>(accepting, "accepting"),
                      start};
  std::ranges::transform(given.entries(), automaton.next.entries().begin(), [](double node) {
    return node == -1 ? Automaton::reject
                      : static_cast<State>(whole_number(node, "next", state_limit));
  });
  automaton.check();
  return automaton;
}

std::size_t read_state_count(nb::handle states) {
  return read_whole(states, "states", state_limit);
}

void bind_parts(nb::module_& module) {
  nb::class_<SparseTransitions>(
      module, "SparseTransitions",
      "Pairwise log-weights of the allowed moves; all others are forbidden.")
      .def(
          "__init__",
          [](SparseTransitions* self, nb::handle states, nb::handle sources, nb::handle targets,
             nb::handle log_weights) {
            new (self) SparseTransitions(
                sparse_transitions(read_state_count(states), sources, targets, log_weights));
          },
          "states"_a, "sources"_a, "targets"_a, "log_weights"_a)
      .def("__repr__", [](const SparseTransitions& self) {
        return fmt::format("<trellis.SparseTransitions: {} states, {} moves>", self.sources(),
                           self.moves().size());
      });
  nb::class_<Automaton>(module, "Automaton",
                        "A deterministic finite automaton that reads the states of a path.")
      .def(
          "__init__",
          [](Automaton* self, nb::handle next, nb::handle accepting, nb::handle start) {
            new (self) Automaton(automaton_of(next, accepting, from_python<State>(start, "start")));
          },
          "next"_a, "accepting"_a, "start"_a = 0,
          "`next` is node by state read, and -1 refuses the path. `accepting` lists nodes.")
      .def_static(
          "at_most_switches",
          [](nb::handle states, nb::handle switches) {
            return at_most_switches(read_state_count(states), read_whole(switches, "switches"));
          },
          "states"_a, "switches"_a, "Accepts the paths that change state at most so many times.")
      .def_static(
          "containing",
          [](nb::handle states, nb::handle pattern) {
            return containing(read_state_count(states),
                              from_python<std::vector<State>>(pattern, "pattern"));
          },
          "states"_a, "pattern"_a,
          "Accepts the paths that go through `pattern` at consecutive steps.")
      .def("negated", negated, "Accepts exactly the paths that this does not.")
      .def("__repr__", [](const Automaton& self) {
        return fmt::format("<trellis.Automaton: {} nodes, {} states>", self.next.rows(),
                           self.next.columns());
      });
}

Evidence read_evidence(nb::handle given) {
  if (!nb::isinstance<nb::dict>(given))
    refuse_type(given, "the evidence", "a dict from steps to states");
  Evidence evidence;
  for (const nb::handle item : nb::list(given.attr("items")())) {
    const nb::object states = item[1];
    evidence.push_back({from_python<std::size_t>(nb::object(item[0]), "a step of the evidence"),
                        from_python<std::vector<State>>(nb::isinstance<nb::iterable>(states)
                                                            ? nb::list(states)
                                                            : nb::list(nb::make_tuple(states)),
                                                        "the evidence")});
  }
  return evidence;
}

/// A `trellis.Expanded`, from what `expand` makes of the whole chain.
template <class Expand>
nb::object expanded(const Input& input, Expand expand) {
  Expanded<AnyChain> chain = without_gil([&] { return expand(AnyChain(input.chain.nodes)); });
  std::vector<State> original(most_states(chain));
  for (std::size_t state = 0; state < original.size(); ++state)
    original[state] = input.chain.stages.state_of(chain.original(state));
  return nb::module_::import_("trellis.expanded")
      .attr("Expanded")(Input(AnyChain::of(std::move(chain)), input.lengths()),
                        to_python(std::move(original)), input.states());
}

nb::object with_higher_order(const Input& input, nb::handle log_weights) {
  const Array<> weights = read_array(log_weights, "log_weights");
  const std::size_t states = most_states(plain(input.chain));
  bool fits = weights.ndim() > 1;
  for (std::size_t axis = 0; axis < weights.ndim(); ++axis) fits &= weights.shape(axis) == states;
  if (!fits) {
    throw InvalidInput("log_weights is {}; it must have two or more axes of {} states",
                       weights.shape_text(), states);
  }
  return expanded(input, [&](AnyChain chain) {
    return higher_order(std::move(chain), weights.ndim() - 1, [&](std::span<const State> window) {
      std::size_t index = 0;
      for (const State state : window) index = (index * states) + state;
      return weights.data()[index];
    });
  });
}

/// Evidence counts its steps through all the sequences, as it does for `given`.
nb::object log_probability(const Input& input, nb::handle condition) {
  if (nb::isinstance<Automaton>(condition)) {
    const auto& automaton = nb::cast<const Automaton&>(condition);
    return input.ask_each(
        [&](const Sequence& chain) { return log_probability_that(chain, automaton); });
  }
  const Evidence evidence = read_evidence(condition);
  std::ignore = given(input.chain, evidence);
  return input.ask_each([&](const Sequence& chain, StepRange steps) {
    Evidence own;
    for (const auto& [step, states] : evidence) {
      if (step >= steps.first && step < steps.end) own.push_back({step - steps.first, states});
    }
    return log_probability_that(chain, own);
  });
}

void bind_adaptors(Suppliers& on) {
  on.def<Lifetime::object>(
      "given",
      [](const Input& input, nb::handle evidence) {
        auto [nodes, stages] = given(input.chain, read_evidence(evidence));
        return Input(AnyChain::of(std::move(nodes)), input.lengths(), std::move(stages));
      },
      "The Chain of the paths that agree with `evidence`: a dict from a step, counted through all "
      "the sequences, to the state or states allowed there.",
      "evidence"_a);
  on.def<Lifetime::object>(
      "constrained",
      [](const Input& input, const Automaton& automaton) {
        return expanded(input, [&](AnyChain chain) {
          return constrained(std::move(chain), for_nodes(input.chain, automaton));
        });
      },
      "The paths that an Automaton accepts, with their scores unchanged.", "automaton"_a);
  on.def<Lifetime::object>(
      "higher_order", with_higher_order,
      "The same paths, with `log_weights[a, b, c, ..]` added wherever those states follow in turn.",
      "log_weights"_a);
  on.def("log_probability_that", log_probability,
         "The log of `probability_that`, which does not underflow.", "condition"_a);
  on.def(
      "probability_that",
      [](const Input& input, nb::handle condition) -> nb::object {
        const auto module = nb::module_::import_(input.batch ? "numpy" : "math");
        return module.attr("exp")(log_probability(input, condition));
      },
      "The posterior probability that the path agrees with evidence, or that an Automaton accepts "
      "it.",
      "condition"_a);
}

}  // namespace

void bind_chains(nb::module_& module, Suppliers& suppliers) {
  bind_parts(module);
  bind_chain(suppliers);
  bind_adaptors(suppliers);
}

}  // namespace trellis::python
