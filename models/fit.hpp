#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <trellis/models/family_choice.hpp>
#include <trellis/models/hmm.hpp>
#include <vector>

namespace trellis {

/// Which moves a fit may use. A zero in a starting model stays zero under any of them.
enum class Topology {
  full,
  left_to_right,  ///< Never back to an earlier state.
  mixture,        ///< No memory: every row of transitions is the initial distribution.
};

enum class Training {
  baum_welch,
  viterbi,  ///< Counts along the best path only.
};

/// Pseudocounts, added to the expected counts of every probability that is not zero. The fit is
/// then the posterior mode under Dirichlet priors with concentrations of pseudocount + 1.
struct Prior {
  double initial = 0;
  double transition = 0;
  double emission = 0;  ///< For each symbol of a categorical column.
  double sticky = 0;    ///< Added to each state's count of staying.
  /// Further counts for each entry; either may be empty.
  std::vector<double> initial_counts;
  Table<double> transition_counts;
};

struct Progress {
  std::size_t states;
  std::size_t updates;  ///< Made by each start that is still running.
  std::size_t starts;
  std::size_t starts_finished;
  double objective;  ///< The best so far.
};

struct FitOptions {
  std::size_t max_updates = 1000;
  /// The fit has converged when an update gains less than this. 0 makes exactly `max_updates`.
  double tolerance = 1e-6;
  Training training = Training::baum_welch;
  Topology topology = Topology::full;
  Prior prior;
  /// "initial", "transition", "durations", "emission", or keys of the emission such as "sd".
  std::vector<std::string> frozen;
  /// Empty, or one entry for each step of the data.
  std::vector<std::optional<State>> known_states;
  /// No spread falls below this share of the typical change between observations.
  double floor = 1e-4;
  /// Called on the caller's thread after each update. Return false to stop with the best so far.
  std::function<bool(const Progress&)> progress;
};

/// What to fit when there is no starting model.
struct Search {
  std::size_t states = 2;
  FamilyChoice family;
  std::size_t transition_covariates = 0;  ///< How many of the last columns they are.
  std::vector<std::string> state_names;   ///< Optional.
  std::size_t restarts = 20;
  std::uint64_t seed = default_seed;
  /// For a semi-Markov model: its family and bounds. The best plain fit is then the one start.
  std::optional<Durations> durations;
};

enum class Stop {
  converged,
  max_updates,  ///< Not convergence.
  interrupted,
  decreased,  ///< An update lost more than rounding explains, and was undone.
};

/// The name of the enumerator.
std::string_view stop_name(Stop stop);

struct Fit {
  Hmm model;
  double log_likelihood;  ///< Of `model`, whatever was maximised.
  std::size_t updates;
  Stop stopped;
  /// The objective at the start and after each update. It is the log-likelihood, plus the log of
  /// any prior, jointly with any known states, and of the best path only in Viterbi training.
  std::vector<double> history;
  std::vector<std::size_t> collapsed;  ///< The states of `model` that are held at the floor.
  std::vector<std::string> warnings;
  std::size_t starts = 1;
  std::size_t starts_at_best = 1;  ///< How many ended within 0.01 of this one.
};

/// Thrown if the starting model, with any known states, gives a training sequence no path.
class ImpossibleTraining : public InvalidInput {
 public:
  ImpossibleTraining(std::size_t sequence, std::size_t step)
      : InvalidInput(
            "sequence {} is impossible under the starting model: no path gets past step {}",
            sequence, step),
        sequence_(sequence),
        step_(step) {}

  std::size_t sequence() const { return sequence_; }
  /// Counted from the start of that sequence.
  std::size_t step() const { return step_; }

 private:
  std::size_t sequence_;
  std::size_t step_;
};

/// Improves a model by expectation-maximisation. The result does not depend on the thread count.
/// Throws InvalidInput on bad data or options, and ImpossibleTraining.
Fit fit(const Hmm& start, const Sequences& data, const FitOptions& options = {});

/// The best fit from several seeded starts. One with a collapsed state never beats a sound one.
Fit fit(const Search& search, const Sequences& data, const FitOptions& options = {});

struct SupervisedOptions {
  FamilyChoice family;
  std::vector<std::string> state_names;  ///< By default, as many states as the labels need.
  double pseudocount = 0.1;              ///< Added to every start, move and symbol.
  /// Added to each alphabet that lacks an unknown symbol; empty for none.
  std::string unknown_symbol = "<unknown>";
};

/// Estimates a model from data whose every state is known. It makes no updates.
Fit fit_supervised(const Sequences& data, std::span<const State> states,
                   const SupervisedOptions& options = {});

}  // namespace trellis
