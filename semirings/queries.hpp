#pragma once

#include <algorithm>
#include <any>
#include <cstddef>
#include <optional>
#include <trellis/batch.hpp>
#include <trellis/errors.hpp>
#include <trellis/messages.hpp>
#include <trellis/path.hpp>
#include <trellis/semirings/counts.hpp>
#include <trellis/semirings/detail/impossible_job.hpp>
#include <trellis/semirings/detail/posterior_job.hpp>
#include <trellis/semirings/entropy.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/path_score.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <trellis/total.hpp>
#include <trellis/traceback.hpp>
#include <utility>
#include <vector>

// Each query takes O(T K^2) time, or O(T arcs) on sparse transitions. Those that accept a batch
// answer for each of its sequences.
namespace trellis {

/// The logarithm of the total weight of all paths: minus infinity if the sequence is impossible.
template <Isa isa = fastest_isa, ChainOrBatch Input>
auto log_likelihood(const Input& input) {
  return map_results<Input>(total<isa>(SumProduct<InputReal<Input>>{}, input),
                            [](auto weight) { return log(weight); });
}

/// The best path. An impossible sequence gives no states and minus infinity.
template <Isa isa = fastest_isa, ChainOrBatch Input>
auto viterbi(const Input& input) {
  return map_results<Input>(traceback<isa>(MaxPlus<InputReal<Input>>{}, input),
                            [](auto best) { return Path{std::move(best.states), best.value}; });
}

/// The first step that no path survives, or nothing if the sequence is possible.
template <Isa isa = fastest_isa, Chain C>
std::optional<std::size_t> impossible_at(const C& chain) {
  using Real = ChainReal<C>;
  return detail::run<isa>(detail::ImpossibleJob<Real>{detail::source_of<Real>(chain)});
}

/// Throws ImpossibleSequence, with its step, if `log_weight` shows that the chain has no path.
template <Isa isa = fastest_isa, Chain C>
void require_possible(const C& chain, double log_weight) {
  if (log_weight != -infinity<double>) return;
  throw ImpossibleSequence(impossible_at<isa>(chain).value_or(chain.length() - 1));
}

/// The entropy of the posterior over paths, in nats and in memory independent of T. If a sequence
/// is impossible, a chain throws ImpossibleSequence and a batch has an empty optional.
template <Isa isa = fastest_isa, ChainOrBatch Input>
auto entropy(const Input& input) {
  return map_results<Input>(total<isa>(Entropy<InputReal<Input>>{}, input), [&](auto value) {
    const double nats = max(value.entropy(), 0.0);  // Rounding can take a zero just below.
    if constexpr (Chain<Input>) {
      require_possible<isa>(input, log(value.weight));
      return nats;
    } else {
      return log(value.weight) == -infinity<double> ? std::nullopt : std::optional(nats);
    }
  });
}

/// Log-likelihoods, smoothed probabilities and expected counts from one forward-backward pass.
template <Isa isa = fastest_isa, ChainOrBatch Input>
Posteriors<InputReal<Input>> posteriors(const Input& input, Counts counts = Counts::none) {
  return detail::forward_backward<isa>(input, {.counts = counts, .rows = true});
}

/// The same with no rows, in O(K sqrt T) memory.
template <Isa isa = fastest_isa, ChainOrBatch Input>
Posteriors<InputReal<Input>> posterior_counts(const Input& input, Counts counts) {
  return detail::forward_backward<isa>(input, {.counts = counts});
}

/// The same with a sum over the rows in their place. `map(steps, rows)` turns each block of
/// posterior rows into a sum, and `merge(sum, more)` adds two. They may run on several threads, in
/// an order that depends on the input alone, and a block may be mapped again. Returns the
/// posteriors, with no rows, and the sum over all steps.
template <Isa isa = fastest_isa, ChainOrBatch Input,
          std::invocable<StepRange, const Table<InputReal<Input>>&> Map, class Merge>
auto fold_posteriors(const Input& input, Counts counts, Map map, Merge merge,
                     MoveLayout layout = MoveLayout::square) {
  using Real = InputReal<Input>;
  using Sum = std::invoke_result_t<Map, StepRange, const Table<Real>&>;
  const std::size_t steps = chain_of(input).length();
  // Short sequences are better mapped together, and so is a small table.
  const bool are_short = steps / detail::source_of<Real>(input).sequences().size() < 1024;
  if (steps * most_states(chain_of(input)) * sizeof(Real) <=
      detail::message_budget / (are_short ? 1 : 8)) {
    auto found =
        detail::forward_backward<isa>(input, {.counts = counts, .rows = true, .layout = layout});
    Sum sum = map({0, steps}, std::exchange(found.probabilities, {}));
    return std::pair(std::move(found), std::move(sum));
  }
  std::any sum;
  const auto merge_any = [&](std::any& a, const std::any& b) {
    merge(std::any_cast<Sum&>(a), std::any_cast<const Sum&>(b));
  };
  const detail::RowFold<Real> fold{map, merge_any, &sum};
  auto found =
      detail::forward_backward<isa>(input, {.counts = counts, .fold = &fold, .layout = layout});
  return std::pair(std::move(found), std::any_cast<Sum>(std::move(sum)));
}

/// Row t holds P(state at t | all observations). Throws ImpossibleSequence.
template <Isa isa = fastest_isa, ChainShaped C>
auto posterior(const C& chain) {
  auto found = posteriors<isa>(chain);
  require_possible<isa>(chain, found.log_likelihood.front());
  return std::move(found.probabilities);
}

/// O(K sqrt T) memory. Throws ImpossibleSequence.
template <Isa isa = fastest_isa, ChainShaped C>
ExpectedCounts expected_counts(const C& chain) {
  auto found = posterior_counts<isa>(chain, Counts::pooled);
  require_possible<isa>(chain, found.log_likelihood.front());
  return std::move(found.counts.front());
}

/// Entry (from, to) of table t holds P(that move from step t to t + 1 | all observations).
/// O(T K^2) memory. Throws ImpossibleSequence.
template <Isa isa = fastest_isa, Chain C>
std::vector<Table<ChainReal<C>>> pair_posteriors(const C& chain) {
  using Real = ChainReal<C>;
  const auto source = detail::source_of<Real>(chain);
  std::vector<Table<Real>> pairs;
  for (std::size_t step = 1; step < chain.length(); ++step) {
    pairs.emplace_back(source.states(step - 1), source.states(step));
  }
  const auto found = detail::forward_backward<isa>(chain, {.pairs = pairs});
  require_possible<isa>(chain, found.log_likelihood.front());
  return pairs;
}

/// Row t holds P(state at t | observations up to t), without the final factors.
/// Throws ImpossibleSequence.
template <Isa isa = fastest_isa, Chain C>
Table<ChainReal<C>> filtered(const C& chain) {
  using Real = ChainReal<C>;
  const auto weights = forward<isa>(SumProduct<Real>{}, chain).relative;
  Table<Real> table(weights.rows(), weights.columns());
  for (std::size_t step = 0; step < table.rows(); ++step) {
    if (!normalise(weights.row(step), table.row(step))) throw ImpossibleSequence(step);
  }
  return table;
}

/// The column of each row's largest entry, the lowest if there is a tie.
template <std::floating_point Real>
std::vector<State> most_probable_states(const Table<Real>& probabilities) {
  std::vector<State> states(probabilities.rows());
  for (std::size_t step = 0; step < states.size(); ++step) {
    const auto row = probabilities.row(step);
    states[step] = static_cast<State>(std::ranges::max_element(row) - row.begin());
  }
  return states;
}

/// The most probable state at each step. Together they may not be a feasible path.
/// Throws ImpossibleSequence.
template <Isa isa = fastest_isa, ChainShaped C>
std::vector<State> posterior_decoding(const C& chain) {
  return most_probable_states(posterior<isa>(chain));
}

}  // namespace trellis
