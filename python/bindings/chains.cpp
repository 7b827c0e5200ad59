// Chains from arrays and from other chains, and streams.
#include <trellis/array_chain.hpp>

#include "suppliers.hpp"

namespace trellis::python {
namespace {

using namespace nb::literals;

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

nb::object lengths_of(const Input& input) {
  if (!input.batch) return nb::none();
  std::vector<std::size_t> lengths;
  for (const StepRange steps : input.batch->sequences()) lengths.push_back(steps.length());
  return to_python(std::move(lengths));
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
          "From log-weights: `unary` is T by K, and `pairwise` is K by K or T - 1 by K by K, from "
          "by to. Minus infinity forbids.\n\nArrays of row-major doubles are not copied. Many "
          "sequences are a list of unary arrays, or one with `lengths`.")
      .def_prop_ro(
          "steps", [](const Input& self) { return self.chain.length(); },
          "The number of steps, in all the sequences together.")
      .def_prop_ro(
          "states", [](const Input& self) { return most_states(self.chain); },
          "The largest number of states at any step.")
      .def_prop_ro("lengths", lengths_of, "Of each sequence, or None if this is just one.")
      .def("__repr__", [](const Input& self) {
        const auto parts = self.batch ? fmt::format("{} sequences, ", self.batch->size()) : "";
        return fmt::format("<trellis.Chain: {}{} steps, {} states>", parts, self.chain.length(),
                           most_states(self.chain));
      });
  suppliers.model.def(
      "chain",
      [](const Model& self, nb::handle x, nb::handle lengths) {
        return self.input(x, lengths, Lifetime::object);
      },
      "x"_a, "lengths"_a = nb::none(), "The model and a copy of the data, as a Chain.");
}

}  // namespace

void bind_chains(nb::module_& /*module*/, Suppliers& suppliers) { bind_chain(suppliers); }

}  // namespace trellis::python
