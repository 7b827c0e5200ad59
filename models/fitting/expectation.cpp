#include <algorithm>
#include <numeric>
#include <trellis/adaptor.hpp>
#include <trellis/models/fitting/duration_update.hpp>
#include <trellis/models/fitting/expectation.hpp>
#include <trellis/models/semi_markov.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/threads.hpp>

namespace trellis {
namespace {

using KnownStates = std::span<const std::optional<State>>;

/// Forbids every state but the known one, at the steps that have one.
class Labelled : public Adaptor<HmmChain> {
 public:
  Labelled(HmmChain chain, KnownStates known) : Adaptor(std::move(chain)), known_(known) {}

  double unary(std::size_t step, std::size_t state) const {
    return allows(step, state) ? base().unary(step, state) : -infinity<double>;
  }

  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    base().fill_unary(steps, block);
    if (known_.empty()) return;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      for (std::size_t state = 0; state < states(0); ++state) {
        if (!allows(steps[index], state)) block(index, state) = -infinity<double>;
      }
    }
  }

  bool fill_weights(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    return known_.empty() && base().fill_weights(steps, block);
  }

 private:
  bool allows(std::size_t step, std::size_t state) const {
    return known_.empty() || known_[step].value_or(state) == state;
  }

  KnownStates known_;
};

using TrainingBatch = Batch<Segmented<Labelled>>;

DurationCounts no_duration_counts(const Hmm& model) {
  const Table<double> zeros(model.states(), model.durations().maximum);
  return {zeros, zeros};
}

DurationCounts duration_counts(const Hmm& model, const Segmented<Labelled>& chain,
                               const ExpectedCounts& by_arc) {
  DurationCounts counts = no_duration_counts(model);
  for (std::size_t node = 0; node < by_arc.initial.size(); ++node) {
    detail::count_start(counts, model.stages(), node, by_arc.initial[node]);
  }
  detail::for_each_move(chain, by_arc.transitions,
                        [&](std::size_t from, std::size_t to, double count) {
                          detail::count_move(counts, model.stages(), from, to, count);
                        });
  return counts;
}

DurationCounts durations_along(const Hmm& model, std::span<const std::size_t> lengths,
                               std::span<const State> states) {
  DurationCounts counts = no_duration_counts(model);
  for (const std::size_t length : lengths) {
    const std::vector<State> nodes = model.stages().nodes_of(states.first(length));
    detail::count_start(counts, model.stages(), nodes[0], 1);
    for (std::size_t step = 1; step < length; ++step) {
      detail::count_move(counts, model.stages(), nodes[step - 1], nodes[step], 1);
    }
    states = states.subspan(length);
  }
  return counts;
}

/// Keeps the covariates of a row with how likely each move into it was from one state.
void add_moves(WeightedSample& moves, const Hmm& model, std::span<const double> row,
               std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total == 0) return;
  for (const double value : row.last(model.covariates().centre.size()))
    moves.values.push_back(value);
  for (const double weight : weights) moves.values.push_back(weight / total);
  moves.weights.push_back(total);
}

double checked_sum(const TrainingBatch& batch, std::span<const double> log_weights,
                   std::size_t first_sequence) {
  for (std::size_t index = 0; index < batch.size(); ++index) {
    if (log_weights[index] == -infinity<double>) {
      throw ImpossibleTraining(first_sequence + index, impossible_at(batch[index]).value_or(0));
    }
  }
  return std::accumulate(log_weights.begin(), log_weights.end(), 0.0);
}

Statistics expected(const Hmm& model, const TrainingBatch& batch, std::size_t first_sequence) {
  const Series& series = batch.chain().base().base().series();
  const Stages& stages = model.stages();
  auto [found, emission] = fold_posteriors(
      batch, Counts::pooled,
      [&](StepRange steps, const Table<double>& rows) {
        const Series part = series.some_rows(steps.first, steps.length());
        if (stages.trivial()) return model.emission().statistics(part, rows);
        return model.emission().statistics(part, detail::rows_in_states(stages, rows));
      },
      [](EmissionStatistics& sum, const EmissionStatistics& more) { sum.merge(more); },
      stages.trivial() ? MoveLayout::square : MoveLayout::by_arc);
  Statistics result{checked_sum(batch, found.log_likelihood, first_sequence),
                    Table<double>(1, model.states())};
  ExpectedCounts& counts = found.counts[0];
  if (model.has_durations()) {
    result.durations = duration_counts(model, batch.chain(), counts);
    counts = detail::counts_in_states(batch.chain(), stages, counts);
  }
  std::ranges::copy(counts.initial, result.initial.row(0).begin());
  result.transitions = std::move(counts.transitions);
  result.emission = std::move(emission);
  if (!model.has_covariates()) return result;

  result.moves.resize(model.states());
  for (std::size_t index = 0; index < batch.size(); ++index) {
    std::size_t step = batch.sequences()[index].first;
    for (const Table<double>& pairs : pair_posteriors(batch[index])) {
      const auto row = series.row(++step);
      for (std::size_t from = 0; from < model.states(); ++from) {
        add_moves(result.moves[from], model, row, pairs.row(from));
      }
    }
  }
  return result;
}

Statistics along_best_paths(const Hmm& model, const TrainingBatch& batch, const Sequences& data,
                            std::size_t first_sequence) {
  std::vector<double> scores;
  std::vector<State> states;
  for (const Path& path : viterbi(batch)) {
    scores.push_back(path.log_probability);
    states.insert(states.end(), path.states.begin(), path.states.end());
  }
  model.stages().to_states(states);
  const double score = checked_sum(batch, scores, first_sequence);
  Statistics result = detail::count_along(model, data, states);
  result.log_likelihood = score;
  return result;
}

void check_known_states(KnownStates known, std::size_t states, const Sequences& data) {
  if (!known.empty() && known.size() != data.series().rows()) {
    throw InvalidInput("there are {} known states, but the data has {} steps", known.size(),
                       data.series().rows());
  }
  for (std::size_t step = 0; step < known.size(); ++step) {
    if (known[step].value_or(0) >= states) {
      const auto cause = fmt::format("the known state is {}, but the model has only {} states",
                                     *known[step], states);
      detail::refuse({step, 0, cause}, {}, data.lengths());
    }
  }
}

}  // namespace

void Statistics::merge(const Statistics& other) {
  log_likelihood += other.log_likelihood;
  detail::add_counts(initial, other.initial);
  detail::add_counts(transitions, other.transitions);
  detail::merge_each(moves, other.moves);
  emission.merge(other.emission);
  detail::add_counts(durations.ended, other.durations.ended);
  detail::add_counts(durations.outlasted, other.durations.outlasted);
}

TrainingData::TrainingData(const Hmm& model, const Sequences& data, KnownStates known_states) {
  const Batch batch = model.without_durations().batch(data);
  check_known_states(known_states, model.states(), data);

  // Enough steps to repay a task's own statistics, and enough sequences to fill the lanes.
  const std::size_t least_steps = std::max<std::size_t>(16'384, data.series().rows() / 256);
  std::vector<std::size_t> lengths;
  std::size_t first = 0;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    lengths.push_back(data.lengths()[index]);
    const std::size_t steps = batch.sequences()[index].end - first;
    const bool full = steps >= least_steps * (lengths.size() % 16 == 0 ? 1 : 4);
    if (!full && index + 1 < batch.size()) continue;
    tasks_.push_back({index + 1 - lengths.size(),
                      {data.series().some_rows(first, steps), lengths},
                      known_states.empty() ? known_states : known_states.subspan(first, steps)});
    lengths.clear();
    first += steps;
  }
}

Statistics TrainingData::statistics(const Hmm& model, Training training) const {
  std::vector<Statistics> parts(tasks_.size());
  detail::in_parallel(tasks_.size(), [&](std::size_t index) {
    const auto& [first_sequence, data, known] = tasks_[index];
    Labelled chain(model.without_durations().unchecked_chain(data.series()), known);
    const TrainingBatch batch({std::move(chain), model.stages()}, data.lengths());
    parts[index] = training == Training::viterbi
                       ? along_best_paths(model, batch, data, first_sequence)
                       : expected(model, batch, first_sequence);
  });
  for (std::size_t index = 1; index < parts.size(); ++index) parts[0].merge(parts[index]);
  return std::move(parts[0]);
}

namespace detail {

Statistics no_counts(std::size_t states) {
  return {0, Table<double>(1, states), Table<double>(states, states)};
}

Table<double> weights_of(std::span<const State> states, std::size_t count, double blur) {
  Table<double> weights(states.size(), count, blur / static_cast<double>(count));
  for (std::size_t step = 0; step < states.size(); ++step) weights(step, states[step]) += 1 - blur;
  return weights;
}

void count_moves(Statistics& statistics, std::span<const std::size_t> lengths,
                 std::span<const State> states) {
  for (const std::size_t length : lengths) {
    ++statistics.initial(0, states[0]);
    for (std::size_t t = 1; t < length; ++t) ++statistics.transitions(states[t - 1], states[t]);
    states = states.subspan(length);
  }
}

Statistics count_along(const Hmm& model, const Sequences& data, std::span<const State> states) {
  Statistics result = no_counts(model.states());
  count_moves(result, data.lengths(), states);
  const Table<double> weights = weights_of(states, model.states());
  result.emission = model.emission().statistics(data.series(), weights);
  if (model.has_durations()) result.durations = durations_along(model, data.lengths(), states);
  if (!model.has_covariates()) return result;

  result.moves.resize(model.states());
  std::size_t first = 0;
  for (const std::size_t length : data.lengths()) {
    for (std::size_t step = first + 1; step < first + length; ++step) {
      add_moves(result.moves[states[step - 1]], model, data.series().row(step), weights.row(step));
    }
    first += length;
  }
  return result;
}

}  // namespace detail
}  // namespace trellis
