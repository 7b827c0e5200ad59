#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <trellis/models/fit.hpp>
#include <trellis/models/statistics.hpp>
#include <vector>

namespace trellis {

/// State by duration from 1: how many segments ended at it, and how many were seen to outlast it.
struct DurationCounts {
  Table<double> ended;
  Table<double> outlasted;
};

/// All that an update needs to know of some sequences. Those of other sequences merge into it.
struct Statistics {
  /// Jointly with any known states; in Viterbi training, with the best path.
  double log_likelihood = 0;
  Table<double> initial;      ///< One row.
  Table<double> transitions;  ///< From by to.
  /// With transition covariates, for each state moved from: rows of the covariates and then the
  /// probability of each state moved to.
  std::vector<WeightedSample> moves;
  EmissionStatistics emission;
  DurationCounts durations;  ///< Empty unless the model has durations.

  void merge(const Statistics& other);
};

/// The E-step. Sequences are grouped into tasks by their lengths alone, and the tasks are merged in
/// order, so the thread count never changes a result.
class TrainingData {
 public:
  /// Checks the data for models of the shape of `model`. `known_states` must outlive this.
  TrainingData(const Hmm& model, const Sequences& data,
               std::span<const std::optional<State>> known_states = {});

  /// Throws ImpossibleTraining.
  Statistics statistics(const Hmm& model, Training training = Training::baum_welch) const;

 private:
  struct Task {
    std::size_t first_sequence;
    Sequences sequences;
    std::span<const std::optional<State>> known_states;
  };

  std::vector<Task> tasks_;
};

/// All that a fit asks of its data, which may then be held elsewhere, such as on other machines.
struct Corpus {
  std::size_t steps;
  std::vector<ColumnSample> columns;
  std::function<Statistics(const Hmm&, Training)> statistics;
  std::function<double(const Hmm&)> log_likelihood;
};

/// As `fit` on sequences. It calls the corpus on the caller's thread.
Fit fit(const Hmm& start, const Corpus& data, const FitOptions& options = {});

namespace detail {

/// The statistics of data whose every state is known. The log-likelihood is left at zero.
Statistics count_along(const Hmm& model, const Sequences& data, std::span<const State> states);

/// Weights, step by state, that spread a share `blur` evenly and give the rest to `states`.
Table<double> weights_of(std::span<const State> states, std::size_t count, double blur = 0);

/// Adds the starts and the moves along `states`, end to end, to the statistics.
void count_moves(Statistics& statistics, std::span<const std::size_t> lengths,
                 std::span<const State> states);

/// Statistics with no counts yet.
Statistics no_counts(std::size_t states);

}  // namespace detail
}  // namespace trellis
