// Answers one observation at a time.
#include <trellis/feed.hpp>
#include <trellis/semirings/filter.hpp>
#include <trellis/semirings/fixed_lag.hpp>
#include <trellis/semirings/online_viterbi.hpp>
#include <trellis/stream.hpp>

#include "python_semiring.hpp"
#include "suppliers.hpp"

namespace trellis::python {

namespace {

using namespace nb::literals;

SparseTransitions read_transitions(nb::handle pairwise) {
  if (nb::isinstance<SparseTransitions>(pairwise)) return nb::cast<SparseTransitions>(pairwise);
  return from_python<Table<double>>(pairwise, "pairwise");
}

Feed make_feed(nb::handle pairwise, nb::handle initial, nb::handle final) {
  using Boundary = std::optional<std::vector<double>>;
  auto first = from_python<Boundary>(initial, "initial").value_or(std::vector<double>{});
  auto last = from_python<Boundary>(final, "final").value_or(std::vector<double>{});
  if (pairwise.is_none()) return Feed::time_varying(std::move(first), std::move(last));
  return Feed(read_transitions(pairwise), std::move(first), std::move(last));
}

/// Each stream gets a feed of its own.
AnyFeed read_feed(nb::handle source, Answers answers) {
  if (nb::isinstance<Model>(source)) return nb::cast<const Model&>(source).feed(answers);
  if (!nb::isinstance<Feed>(source)) refuse_type(source, "source", "a model or a trellis.Feed");
  const auto feed = std::make_shared<Feed>(nb::cast<const Feed&>(source));
  const auto push = [feed](nb::handle unary, nb::handle pairwise) {
    const Array<> scores = read_array(unary, "unary", 1);
    if (pairwise.is_none()) return feed->push(scores.entries());
    feed->push(scores.entries(), read_transitions(pairwise));
  };
  return {{AnyChain::of(Adaptor<const Feed&>(*feed), feed).with_gil()}, push};
}

// A stream's answers in states. Spans are copied, as they are valid only until the next step.

template <class Answer>
Answer in_states(const Stages& /*stages*/, Answer answer) {
  return answer;
}

std::optional<std::vector<double>> in_states(const Stages& stages, std::span<const double> nodes) {
  if (nodes.empty()) return std::nullopt;
  std::vector<double> shares(stages.state_of(nodes.size()));
  stages.add_up<double>(nodes, shares);
  return shares;
}

Table<double> in_states(const Stages& stages, const Table<double>& nodes) {
  return detail::rows_in_states(stages, nodes);
}

Path in_states(const Stages& stages, Path path) {
  stages.to_states(path.states);
  return path;
}

std::vector<State> in_states(const Stages& stages, std::span<const State> nodes) {
  return in_states(stages, Path{{nodes.begin(), nodes.end()}}).states;
}

/// A stream, with the feed that grows its chain. A step is too short to release the GIL for.
template <class S>
struct Fed {
  template <class Make>
  Fed(nb::handle source, Answers answers, Make make)
      : feed(read_feed(source, answers)), stream(make(feed.chain)) {}

  /// What `use(stream)` gives.
  template <class Use>
  nb::object locked(Use use) {
    const Exclusive lock(busy);
    return to_python(in_states(feed.chain.stages, std::invoke(use, stream)));
  }

  AnyFeed feed;
  S stream;
  bool busy = false;
};

/// Binds what all streams share. `push` returns what `advance(stream)` does.
template <class S, class Advance>
nb::class_<Fed<S>> bind_stream(nb::module_& module, const char* name, const char* doc,
                               Advance advance, const char* push_doc) {
  nb::class_<Fed<S>> bound(module, name, doc);
  bound
      .def(
          "push",
          [advance](Fed<S>& self, nb::handle observation, nb::handle pairwise) {
            return self.locked([&](S& stream) {
              self.feed.push(observation, pairwise);
              return std::invoke(advance, stream);
            });
          },
          "observation"_a.none(), "pairwise"_a = nb::none(), push_doc)
      .def_prop_ro(
          "steps", [](const Fed<S>& self) { return self.stream.steps(); },
          "How many steps have been taken.")
      .def_prop_ro(
          "impossible_at", [](const Fed<S>& self) { return self.stream.impossible_at(); },
          "The step at which the sequence became impossible, or None.")
      .def("__repr__", [name](const Fed<S>& self) {
        return fmt::format("<trellis.{}: {} steps>", name, self.stream.steps());
      });
  return bound;
}

template <class S, auto member>
nb::object ask(Fed<S>& self) {
  return self.locked(member);
}

/// Makes the stream from its chain and any settings.
template <class S, class... Settings>
void construct(Fed<S>* self, nb::handle source, Settings... settings) {
  const auto answers =
      std::same_as<S, OnlineViterbi<AnyChain>> ? Answers::paths : Answers::probabilities;
  new (self)
      Fed<S>(source, answers, [&](const Sequence& chain) { return S(chain.nodes, settings...); });
}

void bind_named(nb::module_& module) {
  const char* const so_far = "The log-likelihood of the observations so far.";
  using Filtering = Filter<AnyChain>;
  bind_stream<Filtering>(module, "Filter", "Filtered probabilities, from a model or a Feed.",
                         &Filtering::advance,
                         "Adds a step, and gives P(state there | observations so far).")
      .def("__init__", construct<Filtering>, "source"_a)
      .def("log_likelihood", ask<Filtering, &Filtering::log_likelihood>, so_far);

  using Smoothing = FixedLagSmoother<AnyChain>;
  bind_stream<Smoothing>(
      module, "FixedLagSmoother", "Smooths each step with the `lag` observations after it.",
      &Smoothing::advance,
      "Adds step t, and gives P(state at t - lag | observations so far), or None while t < lag.")
      .def(
          "__init__",
          [](Fed<Smoothing>* self, nb::handle source, nb::handle lag) {
            construct<Smoothing, std::size_t>(self, source, read_whole(lag, "lag", most_lag));
          },
          "source"_a, "lag"_a)
      .def("log_likelihood", ask<Smoothing, &Smoothing::log_likelihood>, so_far)
      .def("finish", ask<Smoothing, &Smoothing::finish>,
           "The rows still owed if the sequence ends here. The stream may go on.");

  using Decoding = OnlineViterbi<AnyChain>;
  bind_stream<Decoding>(module, "OnlineViterbi",
                        "The exact Viterbi path, each state given as soon as it is settled.",
                        &Decoding::advance, "Adds a step, and gives the states that this settles.")
      .def("__init__", construct<Decoding>, "source"_a)
      .def("finish", ask<Decoding, &Decoding::finish>,
           "If the sequence ends here: the states still owed, and the whole path's "
           "log-probability.");
}

}  // namespace

void bind_streams(nb::module_& module) {
  nb::class_<Feed>(module, "Feed", "The source of a stream that is pushed unary log-weights.")
      .def(
          "__init__",
          [](Feed* self, nb::handle pairwise, nb::handle initial, nb::handle final) {
            new (self) Feed(make_feed(pairwise, initial, final));
          },
          "pairwise"_a = nb::none(), "initial"_a = nb::none(), "final"_a = nb::none(),
          "Without `pairwise`, each push after the first brings the transitions into its step.");
  bind_named(module);

  using General = Stream<PythonSemiring, AnyChain, Isa::scalar>;
  bind_stream<General>(
      module, "Stream", "The forward sweep in a Python semiring, from a model or a Feed.",
      [](General& stream) {
        stream.advance();
        return std::vector(stream.relative().begin(), stream.relative().end());
      },
      "Adds a step, and gives its forward message.")
      .def(
          "__init__",
          [](Fed<General>* self, nb::handle source, nb::handle object) {
            const PythonSemiring semiring(object);
            new (self) Fed<General>(source, Answers::paths, [&](const Sequence& chain) {
              return General(semiring, plain(chain));
            });
          },
          "source"_a, "semiring"_a)
      .def("total", ask<General, &General::total>, "The total if the sequence ended here.");
}

}  // namespace trellis::python
