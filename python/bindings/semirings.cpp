// Queries in a semiring of the caller's choice: a built-in one, or one written in Python.
#include <trellis/marginals.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/total.hpp>
#include <trellis/traceback.hpp>
#include <variant>

#include "fields.hpp"
#include "python_semiring.hpp"
#include "suppliers.hpp"

BOOST_HANA_ADAPT_STRUCT(trellis::TotalOptions, k, temperature, order, state, degree);

namespace trellis::python {

template <>
struct Convert<Figure> {
  static nb::object to(Figure figure) {
    if (const auto* digits = std::get_if<std::string>(&figure)) {
      const nb::object number = nb::module_::import_("decimal").attr("Decimal")(*digits);
      return digits->find_first_of(".e") == std::string::npos ? nb::int_(number) : number;
    }
    return std::visit([](auto& value) { return to_python(std::move(value)); }, figure);
  }
};

template <>
struct Convert<Traced<PythonSemiring>> {
  static nb::object to(Traced<PythonSemiring> traced) {
    return record("Traced", std::move(traced.value), std::move(traced.states));
  }
};

namespace {

using namespace nb::literals;
using Value = PythonSemiring::Value;
constexpr Isa scalar = Isa::scalar;

/// What `query(semiring, chain)` gives for each sequence, with the GIL held.
template <class Query>
nb::object ask_in_python(const Input& input, nb::handle object, Query query) {
  const PythonSemiring semiring(object);
  if (!input.batch) return to_python(query(semiring, input.chain.with_gil()));
  nb::list answers;
  input.for_each_sequence([&](std::size_t /*index*/, StepRange steps) {
    answers.append(to_python(query(semiring, input.sequence(steps).with_gil())));
  });
  return answers;
}

nb::object total_in(const Input& input, nb::handle semiring) {
  const nb::object built_in = nb::module_::import_("trellis.semirings").attr("_built_in")(semiring);
  if (built_in.is_none()) {
    return ask_in_python(input, semiring, total<scalar, PythonSemiring, AnyChain>);
  }
  const auto name = nb::cast<std::string>(built_in[0]);
  const auto options = from_python<TotalOptions>(nb::object(built_in[1]), "options");
  return input.ask([&](const auto& x) { return named_total(name, x, options); });
}

Table<Value> in_full(const Messages<PythonSemiring>& messages) { return messages.relative; }

void bind_queries_in_semirings(Suppliers& on) {
  const auto semiring = "semiring"_a;
  on.def("total", total_in,
         "The plus over all paths of the times of their factors. `semiring` is one of "
         "trellis.semirings or its name, or any object with zero(), one(), plus(a, b), times(a, b) "
         "and lift(log_weight).",
         semiring);
  on.def(
      "forward",
      [](const Input& input, nb::handle object) {
        return ask_in_python(input, object, [](const PythonSemiring& in, const AnyChain& chain) {
          return in_full(forward<scalar>(in, chain));
        });
      },
      "For each step and state, the total in a Python semiring of the paths from the start to it, "
      "with its unary factor.",
      semiring);
  on.def(
      "backward",
      [](const Input& input, nb::handle object) {
        return ask_in_python(input, object, [](const PythonSemiring& in, const AnyChain& chain) {
          return in_full(backward<scalar>(in, chain));
        });
      },
      "For each step and state, the total in a Python semiring of the paths from it to the end, "
      "without its unary factor.",
      semiring);
  on.def(
      "marginals",
      [](const Input& input, nb::handle object) {
        return ask_in_python(input, object, marginals<scalar, PythonSemiring, AnyChain>);
      },
      "For each step and state, the total in a Python semiring of the paths through it.", semiring);
  on.def(
      "pair_marginals",
      [](const Input& input, nb::handle object) {
        return ask_in_python(input, object, pair_marginals<scalar, PythonSemiring, AnyChain>);
      },
      "For each step and move, the total in a Python semiring of the paths that make it.",
      semiring);
  on.def(
      "traceback",
      [](const Input& input, nb::handle object) {
        if (!PythonSemiring::declares(object, "selective")) {
          throw nb::type_error(
              "traceback needs a Python semiring whose plus returns one of its operands, and that "
              "says so with `selective = True`");
        }
        return ask_in_python(input, object, traceback<scalar, PythonSemiring, AnyChain>);
      },
      "The total in a selective Python semiring, and a path that achieves it.", semiring);
}

}  // namespace

void bind_semirings(nb::module_& module, Suppliers& suppliers) {
  module.def("catalogue", [] {
    nb::dict summaries;
    for (const auto& [name, summary] : catalogue()) summaries[nb::cast(name)] = summary;
    return summaries;
  });
  bind_queries_in_semirings(suppliers);
}

}  // namespace trellis::python
