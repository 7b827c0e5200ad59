#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <trellis/batch.hpp>
#include <trellis/errors.hpp>
#include <trellis/models/in_states.hpp>
#include <utility>
#include <vector>

#include "any_chain.hpp"
#include "convert.hpp"

// The Python classes that supply chains, on which each query is bound once.
namespace trellis::python {

/// What queries are asked of. Its stages are trivial unless a model has durations.
using Sequence = InStates<AnyChain>;

/// The chain itself, for a query that cannot tell nodes from states.
inline const AnyChain& plain(const Sequence& chain) {
  if (chain.stages.trivial()) return chain.nodes;
  throw InvalidInput("this query does not apply to a model with durations");
}

/// One sequence or a batch of them: `trellis.Chain`.
struct Input {
  explicit Input(AnyChain whole, const std::optional<std::vector<std::size_t>>& lengths = {},
                 Stages stages = {})
      : chain{std::move(whole), std::move(stages)} {
    if (lengths) batch = {{chain.nodes, *lengths}, chain.stages};
  }

  std::optional<std::vector<std::size_t>> lengths() const {
    if (!batch) return std::nullopt;
    std::vector<std::size_t> each;
    for (const StepRange steps : batch->sequences()) each.push_back(steps.length());
    return each;
  }
  /// The most at any step.
  std::size_t states() const { return chain.stages.state_of(most_states(chain.nodes)); }

  Sequence sequence(StepRange steps) const {
    return {AnyChain::of(Slice<AnyChain>(chain.nodes, steps)), chain.stages};
  }

  /// What `query(chain)` or `query(batch)` gives, found without the GIL.
  template <class Query>
  nb::object ask(Query query) const {
    if (batch) return to_python(without_gil([&] { return query(*batch); }));
    return to_python(without_gil([&] { return query(chain); }));
  }

  /// The same for `query(chain)` or `query(chain, its steps)` on one sequence after another. In a
  /// batch, an impossible sequence has no answer and leaves the others as they are.
  template <class Query>
  nb::object ask_each(Query query) const {
    const auto answer = [&](const Sequence& one, [[maybe_unused]] StepRange steps) {
      if constexpr (std::invocable<Query, const Sequence&>) {
        return query(one);
      } else {
        return query(one, steps);
      }
    };
    if (!batch) return to_python(without_gil([&] { return answer(chain, {0, chain.length()}); }));
    std::vector<std::optional<decltype(answer(chain, {}))>> answers(batch->size());
    without_gil([&] {
      for_each_sequence([&](std::size_t index, StepRange steps) {
        answers[index].emplace(answer(sequence(steps), steps));
      });
    });
    return to_python(std::move(answers));
  }

  /// Visits the batch's sequences, passing over ImpossibleSequence and naming them in other errors.
  void for_each_sequence(const std::function<void(std::size_t, StepRange)>& visit) const {
    for (std::size_t index = 0; index < batch->size(); ++index) {
      try {
        visit(index, batch->sequences()[index]);
      } catch (const ImpossibleSequence&) {
        continue;
      } catch (const InvalidInput& error) {
        throw InvalidInput("sequence {}: {}", index, error.what());
      }
    }
  }

  Sequence chain;
  std::optional<InStates<Batch<AnyChain>>> batch;
};

/// How long a chain is used. One that outlasts the call must not refer to data that were checked
/// and that Python could change.
enum class Lifetime : std::uint8_t { call, object };

/// A chain that grows, and the way to add a step to it from the arguments of `push`.
struct AnyFeed {
  Sequence chain;
  std::function<void(nb::handle observation, nb::handle pairwise)> push;
};

/// What a stream answers with, which decides how durations are spelled out for it.
enum class Answers : std::uint8_t { probabilities, paths };

/// A model that turns data into a chain. A class bound with this base has every query.
class Model {
 public:
  virtual ~Model() = default;
  virtual Input input(nb::handle data, nb::handle lengths, Lifetime lifetime) const = 0;
  virtual AnyFeed feed(Answers answers) const = 0;
};

struct Suppliers {
  nb::class_<Input> chain;
  nb::class_<Model> model;

  /// Binds `query(input, arguments...)` as `chain.name(arguments...)`, and as
  /// `model.name(x, arguments..., lengths=None)`.
  template <Lifetime lifetime = Lifetime::call, class Query, class... Names>
  void def(const char* name, Query query, const char* doc, const Names&... names) {
    def_function<lifetime>(name, +query, doc, names...);
  }

 private:
  template <Lifetime lifetime, class Result, class... Arguments, class... Names>
  void def_function(const char* name, Result (*query)(const Input&, Arguments...), const char* doc,
                    const Names&... names) {
    chain.def(name, query, names..., doc);
    model.def(
        name,
        [query](const Model& self, nb::handle x, Arguments... arguments, nb::handle lengths) {
          return query(self.input(x, lengths, lifetime), arguments...);
        },
        nb::arg("x"), names..., nb::arg("lengths") = nb::none(), doc);
  }
};

void bind_chains(nb::module_& module, Suppliers& suppliers);
void bind_queries(nb::module_& module, Suppliers& suppliers);
void bind_semirings(nb::module_& module, Suppliers& suppliers);
void bind_streams(nb::module_& module);
void bind_hmm(nb::module_& module);
void bind_crf(nb::module_& module);
void bind_padded(nb::module_& module);

}  // namespace trellis::python
