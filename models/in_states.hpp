#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <trellis/batch.hpp>
#include <trellis/models/special.hpp>
#include <trellis/models/stages.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/decoders.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/semirings/sampling.hpp>
#include <trellis/stream.hpp>
#include <utility>
#include <variant>
#include <vector>

// The named queries on a chain with durations. Each runs on the nodes, and takes and gives states.
namespace trellis {

/// A chain or a batch over the nodes of some stages. It is no chain itself, so a query that knows
/// nothing of stages does not compile, where it might have mistaken nodes for states.
template <ChainOrBatch Input>
struct InStates {
  Input nodes;
  Stages stages;

  std::size_t length() const { return chain_of(nodes).length(); }
  std::size_t states(std::size_t step) const {
    return stages.state_of(chain_of(nodes).states(step));
  }

  /// As in `Batch`.
  std::size_t size() const
    requires(!Chain<Input>)
  {
    return nodes.size();
  }
  std::span<const StepRange> sequences() const
    requires(!Chain<Input>)
  {
    return nodes.sequences();
  }
  auto operator[](std::size_t index) const
    requires(!Chain<Input>)
  {
    return InStates<decltype(nodes[index])>{nodes[index], stages};
  }

  /// Throws InvalidInput unless `path` has one of the states for each step.
  std::vector<State> nodes_of(std::span<const State> path) const {
    check_path(*this, path);
    return stages.nodes_of(path);
  }
};

template <ChainOrBatch Input>
InStates(Input, Stages) -> InStates<Input>;

namespace detail {

/// Calls visit(from, to, number) for a row of numbers that is laid out by arc.
template <Chain C, std::invocable<std::size_t, std::size_t, double> Visit>
void for_each_move(const C& chain, const Table<double>& by_arc, Visit visit) {
  std::size_t arc = 0;
  for_each_arc(chain, 0, [&](std::size_t from, std::size_t to, double /*log_weight*/) {
    visit(from, to, by_arc(0, arc++));
  });
}

template <Chain C>
Table<double> moves_in_states(const C& nodes, const Stages& stages, const Table<double>& by_arc) {
  const std::size_t states = stages.state_of(nodes.states(0));
  Table<double> moves(states, states);
  for_each_move(nodes, by_arc, [&](std::size_t from, std::size_t to, double count) {
    moves(stages.state_of(from), stages.state_of(to)) += count;
  });
  return moves;
}

template <Chain C>
ExpectedCounts counts_in_states(const C& nodes, const Stages& stages,
                                const ExpectedCounts& by_arc) {
  const std::vector<double> zeros(stages.state_of(nodes.states(0)));
  ExpectedCounts counts{zeros, moves_in_states(nodes, stages, by_arc.transitions), zeros};
  stages.add_up<double>(by_arc.initial, counts.initial);
  stages.add_up<double>(by_arc.occupancy, counts.occupancy);
  return counts;
}

template <ChainOrBatch Input>
Posteriors<double> with_counts_in_states(const InStates<Input>& input, Posteriors<double> found) {
  for (ExpectedCounts& each : found.counts) {
    each = counts_in_states(chain_of(input.nodes), input.stages, each);
  }
  return found;
}

inline Table<double> rows_in_states(const Stages& stages, const Table<double>& nodes) {
  Table<double> rows(nodes.rows(), stages.state_of(nodes.columns()));
  for (std::size_t row = 0; row < rows.rows(); ++row) stages.add_up(nodes.row(row), rows.row(row));
  return rows;
}

template <class Paths>
Paths paths_in_states(const Stages& stages, Paths paths) {
  for (Path& path : paths) stages.to_states(path.states);
  return paths;
}

}  // namespace detail

template <Isa isa = fastest_isa, ChainOrBatch Input>
auto log_likelihood(const InStates<Input>& input) {
  return log_likelihood<isa>(input.nodes);
}

template <Isa isa = fastest_isa, ChainOrBatch Input>
auto entropy(const InStates<Input>& input) {
  return entropy<isa>(input.nodes);
}

template <Isa isa = fastest_isa, Chain C>
std::optional<std::size_t> impossible_at(const InStates<C>& chain) {
  return impossible_at<isa>(chain.nodes);
}

template <Isa isa = fastest_isa, Chain C>
void require_possible(const InStates<C>& chain, double log_weight) {
  require_possible<isa>(chain.nodes, log_weight);
}

template <Isa isa = fastest_isa, ChainOrBatch Input>
auto viterbi(const InStates<Input>& input) {
  return map_results<Input>(viterbi<isa>(input.nodes), [&](Path path) {
    input.stages.to_states(path.states);
    return path;
  });
}

template <Isa isa = fastest_isa, Chain C>
std::vector<RankedPath> n_best(const InStates<C>& chain, std::size_t n,
                               const std::function<void()>& between = {}) {
  return detail::paths_in_states(chain.stages, n_best<isa>(chain.nodes, n, between));
}

template <Isa isa = fastest_isa, Chain C>
Table<State> sample_paths(const InStates<C>& chain, std::size_t count, std::uint64_t seed = 1) {
  Table<State> paths = sample_paths<isa>(chain.nodes, count, seed);
  chain.stages.to_states(paths.entries());
  return paths;
}

template <Chain C>
double path_score(const InStates<C>& chain, std::span<const State> states) {
  return path_score(chain.nodes, chain.nodes_of(states));
}

template <Isa isa = fastest_isa, Chain C>
double log_posterior(const InStates<C>& chain, std::span<const State> states) {
  return log_posterior<isa>(chain.nodes, chain.nodes_of(states));
}

template <Isa isa = fastest_isa, Chain C>
std::vector<RankedPath> score_paths(const InStates<C>& chain, Table<State> paths) {
  for (std::size_t row = 0; row < paths.rows(); ++row) {
    std::ranges::copy(chain.nodes_of(paths.row(row)), paths.row(row).begin());
  }
  return detail::paths_in_states(chain.stages, score_paths<isa>(chain.nodes, paths));
}

/// The rows are added up block by block, so no table of steps by nodes is kept. A step that stays
/// within a segment counts as a move from its state to itself.
/// This gives `posterior` and `posterior_decoding` too.
template <Isa isa = fastest_isa, ChainOrBatch Input>
Posteriors<double> posteriors(const InStates<Input>& input, Counts counts = Counts::none) {
  if (input.stages.trivial()) return posteriors<isa>(input.nodes, counts);
  Table<double> table(input.length(), input.states(0));
  const auto keep = [&](StepRange steps, const Table<double>& rows) {
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      input.stages.add_up(rows.row(row), table.row(steps.first + row));
    }
    return std::monostate();
  };
  const auto merge = [](std::monostate&, const std::monostate&) {};
  auto found = fold_posteriors<isa>(input.nodes, counts, keep, merge, MoveLayout::by_arc).first;
  found.probabilities = std::move(table);
  return detail::with_counts_in_states(input, std::move(found));
}

/// This gives `expected_counts` too.
template <Isa isa = fastest_isa, ChainOrBatch Input>
Posteriors<double> posterior_counts(const InStates<Input>& input, Counts counts) {
  if (input.stages.trivial()) return posterior_counts<isa>(input.nodes, counts);
  return detail::with_counts_in_states(
      input,
      detail::forward_backward<isa>(input.nodes, {.counts = counts, .layout = MoveLayout::by_arc}));
}

/// O(T (K^2 + K D)) memory.
template <Isa isa = fastest_isa, Chain C>
std::vector<Table<double>> pair_posteriors(const InStates<C>& chain) {
  if (chain.stages.trivial()) return pair_posteriors<isa>(chain.nodes);
  std::size_t arcs = 0;
  for_each_arc(chain.nodes, 0, [&](auto...) { ++arcs; });
  std::vector<Table<double>> pairs(chain.length() - 1, {1, arcs});
  const auto found =
      detail::forward_backward<isa>(chain.nodes, {.pairs = pairs, .layout = MoveLayout::by_arc});
  require_possible<isa>(chain.nodes, found.log_likelihood.front());
  for (Table<double>& each : pairs) each = detail::moves_in_states(chain.nodes, chain.stages, each);
  return pairs;
}

template <Isa isa = fastest_isa, Chain C>
Table<double> filtered(const InStates<C>& chain) {
  if (chain.stages.trivial()) return filtered<isa>(chain.nodes);
  Stream<SumProduct<>, const C&, isa> stream({}, chain.nodes);
  Table<double> table(chain.length(), chain.states(0));
  std::vector<Scaled<>> weights(table.columns());
  for (std::size_t step = 0; step < table.rows(); ++step) {
    stream.advance();
    chain.stages.template add_up_message<Scaled<>>(stream.relative(), weights);
    if (!normalise<double>(weights, table.row(step))) throw ImpossibleSequence(step);
  }
  return table;
}

template <Isa isa = fastest_isa, Chain C>
Table<double> log_state_posteriors(const InStates<C>& chain) {
  Table<double> nodes = log_state_posteriors<isa>(chain.nodes);
  if (chain.stages.trivial()) return nodes;
  Table<double> table(chain.length(), chain.states(0));
  for (std::size_t step = 0; step < table.rows(); ++step) {
    for (std::size_t state = 0; state < table.columns(); ++state) {
      const auto own =
          nodes.row(step).subspan(chain.stages.node(state, 0), chain.stages.per_state());
      table(step, state) =
          min(detail::log_sum(own.size(), [&](std::size_t i) { return own[i]; }), 0.0);
    }
  }
  return table;
}

/// This gives `feasible_decoding`, `hybrid_decoding` and `compare_decoders` too.
template <Isa isa = fastest_isa, Chain C>
std::vector<State> rescored_path(const InStates<C>& chain, const Table<double>& gains,
                                 double weight) {
  std::vector<State> path = rescored_path<isa>(chain.nodes, chain.stages.spread(gains), weight);
  chain.stages.to_states(path);
  return path;
}

/// Switches and visits are those of the states.
template <ChainOrBatch Input>
auto named_total(std::string_view name, const InStates<Input>& input, TotalOptions options = {}) {
  options.nodes_per_state = input.stages.per_state();
  return map_results<Input>(named_total(name, input.nodes, options), [&](Figure figure) {
    if (auto* const paths = std::get_if<std::vector<Path>>(&figure)) {
      *paths = detail::paths_in_states(input.stages, std::move(*paths));
    }
    return figure;
  });
}

}  // namespace trellis
