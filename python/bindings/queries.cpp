// The named queries, on everything that supplies a chain.
#include <trellis/semirings/compare.hpp>
#include <trellis/semirings/credible_set.hpp>
#include <trellis/semirings/decoders.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/n_best_labels.hpp>
#include <trellis/semirings/profiles.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/semirings/sampling.hpp>

#include "suppliers.hpp"

namespace trellis::python {

/// Pair posteriors, with the number of states, which one step alone would not show.
struct Pairs {
  std::vector<Table<double>> tables;
  std::size_t states;
};

template <>
struct Convert<Pairs> {
  static nb::object to(const Pairs& pairs) {
    if (!pairs.tables.empty()) return to_python(pairs.tables);
    return to_python(pairs.tables).attr("reshape")(0, pairs.states, pairs.states);
  }
};

template <>
struct Convert<LabelledPath> {
  static nb::object to(LabelledPath path) {
    return record("LabelledPath", std::move(path.states), path.log_probability,
                  path.posterior_probability, std::move(path.labels));
  }
};

template <>
struct Convert<CredibleSet> {
  static nb::object to(CredibleSet set) {
    return record("CredibleSet", std::move(set.paths), set.mass, set.capped);
  }
};

template <>
struct Convert<MaxMarginals> {
  static nb::object to(MaxMarginals found) {
    return record("MaxMarginals", found.best, std::move(found.relative));
  }
};

template <>
struct Convert<Comparison> {
  static nb::object to(Comparison comparison) {
    nb::dict decoders;
    for (Decoding& one : comparison.decoders) {
      decoders[one.name.c_str()] =
          record("Decoding", std::move(one.paths), one.log_probability, one.posterior_probability,
                 one.feasible, one.expected_accuracy, one.accuracy, one.differences, one.seconds);
    }
    return decoders;
  }
};

namespace {

using namespace nb::literals;

/// Owns its chain, and so may outlive the model and the data.
class Paths {
 public:
  explicit Paths(const Sequence& chain)
      : finder_(without_gil([&] { return std::make_unique<Finder>(chain.nodes); })),
        stages_(chain.stages) {}

  nb::object next() {
    const Exclusive lock(busy_);
    poll_interrupts();
    auto path = without_gil([&] { return finder_->next(); });
    if (!path) throw nb::stop_iteration();
    stages_.to_states(path->states);
    return to_python(std::move(*path));
  }

 private:
  using Finder = PathFinder<AnyChain>;

  std::shared_ptr<Finder> finder_;
  Stages stages_;
  bool busy_ = false;
};

nb::object paths(const Input& input) {
  if (!input.batch) return to_python(Paths(input.chain));
  nb::list iterators;
  input.for_each_sequence([&](std::size_t /*index*/, StepRange steps) {
    iterators.append(Paths(input.sequence(steps)));
  });
  return iterators;
}

/// How many paths to find for each sequence, all of which must fit in memory.
std::size_t read_path_count(nb::handle count, const Input& input) {
  const std::size_t n = read_whole(count, "n", most_paths);
  require_memory(bytes_of<State>(n, input.chain.length()), fmt::format("{} paths", n));
  return n;
}

/// `answer(index)` for each sequence that a pass found to be possible, and None for the others.
template <class Answer>
nb::object where_possible(const Posteriors<>& found, Answer answer) {
  nb::list answers;
  for (std::size_t index = 0; index < found.log_likelihood.size(); ++index) {
    answers.append(found.log_likelihood[index] > -infinity<double> ? answer(index) : nb::none());
  }
  return answers;
}

nb::object part_of(Table<double>& rows, StepRange steps, nb::handle owner) {
  return make_array(&rows(steps.first, 0), 'd', {steps.length(), rows.columns()}, owner);
}

nb::object part_of(std::vector<State>& states, StepRange steps, nb::handle owner) {
  return make_array(&states[steps.first], type_code<State>, {steps.length()}, owner);
}

/// Each sequence's part of what `convert` makes of a batch's posteriors, end to end.
template <class Convert>
nb::object split_posteriors(const Input& input, Convert convert) {
  require_memory(bytes_of<double>(input.chain.length(), input.states()), "the posteriors");
  if (!input.batch) return to_python(without_gil([&] { return convert(posterior(input.chain)); }));
  auto found = without_gil([&] { return posteriors(*input.batch); });
  using Whole = decltype(convert(Table<double>()));
  const nb::capsule owner = owner_of(convert(std::move(found.probabilities)));
  auto& whole = *static_cast<Whole*>(owner.data());
  return where_possible(found, [&](std::size_t index) {
    return part_of(whole, input.batch->sequences()[index], owner);
  });
}

nb::object counts(const Input& input) {
  if (!input.batch) return to_python(without_gil([&] { return expected_counts(input.chain); }));
  auto found = without_gil([&] { return posterior_counts(*input.batch, Counts::per_sequence); });
  return where_possible(
      found, [&](std::size_t index) { return to_python(std::move(found.counts[index])); });
}

/// What `query(chain, states)` gives for each sequence's part of a path.
template <class Query>
nb::object ask_of_path(const Input& input, nb::handle path, Query query) {
  const std::vector<State> states = read_states(path, "the path");
  check_path(input.chain, states);
  return input.ask_each([&](const Sequence& chain, StepRange steps) {
    return query(chain, std::span(states).subspan(steps.first, steps.length()));
  });
}

/// A query of plain chains with no arguments, on one sequence after another.
template <auto query>
nb::object each(const Input& input) {
  return input.ask_each([](const Sequence& chain) { return query(plain(chain)); });
}

nb::object compare(const Input& input, nb::handle truth, nb::handle hybrid_weights) {
  std::vector<State> states;
  if (!truth.is_none()) {
    for (const auto state : from_python<std::vector<std::optional<State>>>(truth, "truth")) {
      states.push_back(state.value_or(unknown_state));
    }
  }
  const CompareOptions options{states,
                               from_python<std::vector<double>>(hybrid_weights, "hybrid_weights")};
  return input.ask([&](const auto& x) { return compare_decoders(x, options); });
}

void bind_totals(Suppliers& on) {
  for (const char* const name : {"log_likelihood", "log_partition"}) {
    on.def(
        name,
        [](const Input& input) {
          return input.ask([](const auto& x) { return log_likelihood(x); });
        },
        "The log of the total weight of all paths: minus infinity if there are none.");
  }
  on.def(
      "entropy",
      [](const Input& input) { return input.ask([](const auto& x) { return entropy(x); }); },
      "The entropy of the posterior over paths, in nats.");
  on.def(
      "impossible_at",
      [](const Input& input) {
        return input.ask_each([](const Sequence& chain) { return impossible_at(chain); });
      },
      "The first step that no path survives, or None.");
}

void bind_marginals(Suppliers& on) {
  on.def(
      "posterior",
      [](const Input& input) {
        return split_posteriors(input, [](Table<double> table) { return table; });
      },
      "T by K: row t holds P(state at t | all the data).");
  on.def(
      "filtered",
      [](const Input& input) {
        return input.ask_each([](const Sequence& chain) { return filtered(chain); });
      },
      "T by K: row t holds P(state at t | the data up to t).");
  on.def(
      "pair_posteriors",
      [](const Input& input) {
        require_memory(bytes_of<double>(input.chain.length() - 1, input.states() * input.states()),
                       "the pair posteriors");
        return input.ask_each(
            [](const Sequence& chain) { return Pairs{pair_posteriors(chain), chain.states(0)}; });
      },
      "T - 1 by K by K: the posterior probability of each move from each step to the next.");
  on.def("expected_counts", counts,
         "How often a posterior path starts in each state, makes each move and is in each state.");
  on.def("max_marginals", each<max_marginals<fastest_isa, AnyChain>>,
         "The score of the best path through each state at each step.");
  on.def("entropy_by_position", each<entropy_by_position<fastest_isa, AnyChain>>,
         "Entry t is the entropy of the state at t, given all the data.");
  on.def("conditional_entropy_by_position",
         each<conditional_entropy_by_position<fastest_isa, AnyChain>>,
         "The same given the state before as well. They add up to the entropy of the path.");
}

void bind_paths(nb::module_& module, Suppliers& on) {
  nb::class_<Paths>(module, "Paths", "The feasible paths, best first and found on demand.")
      .def("__iter__", [](nb::handle self) { return self; })
      .def("__next__", &Paths::next);
  on.def<Lifetime::object>("paths", paths,
                           "An iterator over all feasible paths, best first. Each takes O(T).");
  on.def(
      "viterbi",
      [](const Input& input) { return input.ask([](const auto& x) { return viterbi(x); }); },
      "The best Path. An impossible sequence gives no states and minus infinity.");
  on.def(
      "n_best",
      [](const Input& input, nb::handle count) {
        const std::size_t n = read_path_count(count, input);
        return input.ask_each(
            [&](const Sequence& chain) { return n_best(chain, n, [] { poll_interrupts(); }); });
      },
      "The n best paths with their posterior probabilities, or all if there are fewer.", "n"_a);
  on.def(
      "posterior_decoding",
      [](const Input& input) {
        return split_posteriors(
            input, [](const Table<double>& table) { return most_probable_states(table); });
      },
      "The most probable state at each step. Together they may not be a feasible path.");
  on.def(
      "path_score",
      [](const Input& input, nb::handle states) {
        return ask_of_path(input, states, [](const Sequence& chain, auto path) {
          return path_score(chain, path);
        });
      },
      "The sum of the log-weights along one path.", "states"_a);
  on.def(
      "log_posterior",
      [](const Input& input, nb::handle states) {
        return ask_of_path(input, states, [](const Sequence& chain, auto path) {
          return log_posterior(chain, path);
        });
      },
      "The log of one path's share of the weight of all paths.", "states"_a);
}

void bind_decoders(Suppliers& on) {
  on.def(
      "feasible_decoding",
      [](const Input& input) {
        return input.ask_each([](const Sequence& chain) { return feasible_decoding(chain); });
      },
      "The feasible path with the most correct states in expectation.");
  on.def(
      "hybrid_decoding",
      [](const Input& input, double weight) {
        return input.ask_each(
            [&](const Sequence& chain) { return hybrid_decoding(chain, weight); });
      },
      "A feasible path, from posterior decoding at weight 0 to Viterbi at 1.", "weight"_a);
  on.def("compare_decoders", compare,
         "A Decoding for each decoder's name. In `truth`, -1 is a step that does not count.",
         "truth"_a = nb::none(), "hybrid_weights"_a = nb::make_tuple(0.5));
  on.def(
      "sample_paths",
      [](const Input& input, nb::handle count, nb::handle given_seed) {
        const std::size_t n = read_path_count(count, input);
        const std::uint64_t seed = read_whole(given_seed, "seed");
        return input.ask_each([&](const Sequence& chain, StepRange steps) {
          return sample_paths(chain, n, detail::seed_from_step(seed, steps.first));
        });
      },
      "n by T: independent draws from the posterior over paths.", "n"_a, "seed"_a = 1);
  on.def(
      "n_best_until",
      [](const Input& input, double mass, nb::handle given_cap) {
        const std::size_t cap = read_whole(given_cap, "cap", most_paths);
        return input.ask_each([&](const Sequence& chain) {
          CredibleSet set = n_best_until(chain.nodes, mass, cap);
          set.paths = detail::paths_in_states(chain.stages, std::move(set.paths));
          return set;
        });
      },
      "The fewest paths whose posterior probabilities add up to `mass`, but at most `cap`.",
      "mass"_a, "cap"_a = 1000);
  on.def(
      "n_best_labels",
      [](const Input& input, nb::handle labels, nb::handle count) {
        const std::size_t n = read_path_count(count, input);
        const auto map = from_python<std::vector<State>>(labels, "labels");
        return input.ask_each(
            [&](const Sequence& chain) { return n_best_labels(plain(chain), map, n); });
      },
      "The n best distinct sequences of `labels[state]`, each scored by its best path.", "labels"_a,
      "n"_a);
}

}  // namespace

void bind_queries(nb::module_& module, Suppliers& suppliers) {
  bind_totals(suppliers);
  bind_marginals(suppliers);
  bind_paths(module, suppliers);
  bind_decoders(suppliers);
}

}  // namespace trellis::python
