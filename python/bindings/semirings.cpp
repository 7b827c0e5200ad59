// Queries in a semiring of the caller's choice: a built-in one, or one written in Python.
#include <trellis/marginals.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/count_queries.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/information.hpp>
#include <trellis/semirings/kit/check.hpp>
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

/// What `query(semiring, chain)` gives for the nodes of each sequence, with the GIL held.
template <class Query>
nb::object ask_in_python(const Input& input, nb::handle object, Query query) {
  const PythonSemiring semiring(object, input.chain.stages);
  if (!input.batch) return to_python(query(semiring, input.chain.nodes.with_gil()));
  nb::list answers;
  input.for_each_sequence([&](std::size_t /*index*/, StepRange steps) {
    answers.append(to_python(query(semiring, input.sequence(steps).nodes.with_gil())));
  });
  return answers;
}

/// The same for a query whose answer has an entry for each state.
template <class Query>
nb::object ask_by_state(const Input& input, nb::handle object, Query query) {
  plain(input.chain);
  return ask_in_python(input, object, query);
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
        return ask_by_state(input, object, [](const PythonSemiring& in, const AnyChain& chain) {
          return in_full(forward<scalar>(in, chain));
        });
      },
      "For each step and state, the total in a Python semiring of the paths from the start to it, "
      "with its unary factor.",
      semiring);
  on.def(
      "backward",
      [](const Input& input, nb::handle object) {
        return ask_by_state(input, object, [](const PythonSemiring& in, const AnyChain& chain) {
          return in_full(backward<scalar>(in, chain));
        });
      },
      "For each step and state, the total in a Python semiring of the paths from it to the end, "
      "without its unary factor.",
      semiring);
  on.def(
      "marginals",
      [](const Input& input, nb::handle object) {
        return ask_by_state(input, object, marginals<scalar, PythonSemiring, AnyChain>);
      },
      "For each step and state, the total in a Python semiring of the paths through it.", semiring);
  on.def(
      "pair_marginals",
      [](const Input& input, nb::handle object) {
        return ask_by_state(input, object, pair_marginals<scalar, PythonSemiring, AnyChain>);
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
        return ask_in_python(input, object, [&](const PythonSemiring& in, const AnyChain& chain) {
          auto best = traceback<scalar>(in, chain);
          input.chain.stages.to_states(best.states);
          return best;
        });
      },
      "The total in a selective Python semiring, and a path that achieves it.", semiring);
}

/// A feature in one of the forms that the docstring of `count_mean` lists. It borrows the object.
AnyFeature read_feature_of_states(nb::handle feature, const Input& input) {
  if (feature.is_none()) return Switches{};
  if (PyCallable_Check(feature.ptr()) != 0) {
    return [feature](Site site) {
      const nb::gil_scoped_acquire gil;
      return static_cast<double>(nb::float_(feature(to_python(site))));
    };
  }
  const auto state = [&](nb::handle given) {
    const auto index = from_python<std::size_t>(given, "a feature's state");
    detail::check_state(index, input.states());
    return index;
  };
  if (!nb::isinstance<nb::tuple>(feature) || nb::len(feature) != 2) return Visits{state(feature)};
  return Moves{state(nb::object(feature[0])), state(nb::object(feature[1]))};
}

/// The same, for the sites of the nodes.
AnyFeature read_feature(nb::handle given, const Input& input) {
  const AnyFeature own = read_feature_of_states(given, input);
  AnyFeature feature(
      [own, stages = input.chain.stages](Site site) { return own(site_in_states(stages, site)); });
  feature.time_invariant = own.time_invariant;
  return input.chain.stages.trivial() ? own : feature;
}

/// What `query(chain, feature)` gives for each sequence.
template <class Query>
nb::object ask_about(const Input& input, nb::handle given, Query query) {
  const AnyFeature feature = read_feature(given, input);
  return input.ask_each([&](const Sequence& chain) { return query(chain.nodes, feature); });
}

double count_mean(const AnyChain& chain, const AnyFeature& feature) {
  const auto value = total<fastest_isa>(Expectation{feature}, chain);
  require_possible(chain, log(value.weight));
  return value.mean;
}

/// What `query(p, q)` gives for each pair of sequences.
template <auto query>
nb::object between(const Input& p, const Input& q) {
  if (p.lengths() != q.lengths())
    throw InvalidInput("the two chains' sequences differ in their lengths");
  return p.ask_each([&](const Sequence& chain, StepRange steps) {
    return query(plain(chain), plain(q.batch ? q.sequence(steps) : q.chain));
  });
}

void bind_counts(Suppliers& on) {
  const auto feature = "feature"_a = nb::none();
  on.def(
      "count_mean",
      [](const Input& input, nb::handle given) { return ask_about(input, given, count_mean); },
      "The posterior mean of a sum along the path. `feature` is None for switches, a state for "
      "visits to it, (source, target) for one move, or a function from a Site to a number.",
      feature);
  on.def(
      "count_variance",
      [](const Input& input, nb::handle given) {
        return ask_about(input, given, count_variance<fastest_isa, AnyChain>);
      },
      "The posterior variance of a feature, as `count_mean` takes it.", feature);
  on.def(
      "count_covariance",
      [](const Input& input, nb::handle first, nb::handle second) {
        const AnyFeature other = read_feature(second, input);
        return ask_about(input, first, [&](const AnyChain& chain, const AnyFeature& one) {
          return count_covariance<scalar>(chain, one, other)(0, 1);
        });
      },
      "The posterior covariance of two features, as `count_mean` takes them.", "first"_a.none(),
      "second"_a.none());
  on.def(
      "count_distribution",
      [](const Input& input, nb::handle given, nb::handle given_most) {
        const std::size_t most = read_whole(given_most, "most");
        return ask_about(input, given, [&](const AnyChain& chain, const AnyFeature& one) {
          return count_distribution(chain, one, most);
        });
      },
      "Entry m is the posterior probability that a feature adds up to m. Entry `most`, if that is "
      "reached, is for that or more.",
      feature, "most"_a = TotalOptions{}.degree);
  on.def(
      "best_path_with_segments",
      [](const Input& input, nb::handle count) {
        const std::size_t segments = read_whole(count, "segments");
        return input.ask_each(
            [&](const Sequence& chain) { return best_path_with_segments(plain(chain), segments); });
      },
      "The best Path with exactly that many runs of one state.", "segments"_a);
}

void bind_information(Suppliers& on) {
  on.def(
      "renyi_entropy",
      [](const Input& input, double order) {
        return input.ask_each(
            [&](const Sequence& chain) { return renyi_entropy(chain.nodes, order); });
      },
      "The Renyi entropy of the posterior over paths, in nats.", "order"_a);
  on.def("kl_divergence", between<kl_divergence<fastest_isa, AnyChain, AnyChain>>,
         "The mean, over this posterior p, of log p(path) - log q(path), where q is that of the "
         "Chain `other`.",
         "other"_a);
  on.def("cross_entropy", between<cross_entropy<fastest_isa, AnyChain, AnyChain>>,
         "The mean, over this posterior, of -log q(path), where q is that of the Chain `other`.",
         "other"_a);
}

/// So that the kit sees `lift(-infinity)` itself, and prints no sites.
struct Siteless : PythonSemiring {
  Value lift(double log_weight) const { return PythonSemiring::lift(log_weight, {}); }
};

/// Each of the kit's claims, with a counterexample or None.
template <Semiring S>
nb::list findings(const S& semiring, nb::handle close, const nb::dict& settings) {
  const kit::Options<S> options{
      .seed = from_entry<std::size_t>(settings, "seed"),
      .spread = from_entry<double>(settings, "spread"),
      .most_steps = from_entry<std::size_t>(settings, "most_steps"),
      .most_states = from_entry<std::size_t>(settings, "most_states"),
      .close = [&](const Value& a,
                   const Value& b) { return bool{nb::bool_(close(a.object, b.object))}; },
      .show = [](const Value& a) { return nb::cast<std::string>(nb::repr(a.object)); }};
  nb::list found;
  for (const auto& [claim, counterexample] : kit::check<scalar>(semiring, options).findings) {
    found.append(nb::make_tuple(claim, counterexample));
  }
  return found;
}

}  // namespace

void bind_semirings(nb::module_& module, Suppliers& suppliers) {
  module.def("catalogue", [] {
    nb::dict summaries;
    for (const auto& [name, summary] : catalogue()) summaries[nb::cast(name)] = summary;
    return summaries;
  });
  module.def("check_semiring", [](nb::handle object, nb::handle close, const nb::dict& settings) {
    const PythonSemiring semiring(object);
    return semiring.takes_site() ? findings(semiring, close, settings)
                                 : findings(Siteless{semiring}, close, settings);
  });
  bind_queries_in_semirings(suppliers);
  bind_counts(suppliers);
  bind_information(suppliers);
}

}  // namespace trellis::python
