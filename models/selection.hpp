#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <trellis/models/fit.hpp>
#include <vector>

namespace trellis {

/// One row of the table that compares numbers of states. Lower AIC and BIC are better.
struct Candidate {
  std::size_t states;
  Fit fit;  ///< On all the data.
  std::size_t parameters;
  double aic;
  double bic;  ///< Its sample size is the number of steps with an observation.
  /// The log-likelihood of the held-out data under a second fit to the rest, given the rest.
  std::optional<double> held_out_log_likelihood;
};

struct Selection {
  std::vector<Candidate> candidates;  ///< Cut short if the fitting was interrupted.
  std::size_t held_out_steps = 0;
  /// Indices into `candidates`. A collapsed fit wins only if all are collapsed.
  std::size_t best_by_aic = 0;
  std::size_t best_by_bic = 0;
  std::optional<std::size_t> best_by_held_out;
  bool interrupted = false;
};

/// Fits each number of states in turn, in place of `search.states`. The last `held_out_share` of
/// the steps is held out; 0 holds out none, which halves the work.
Selection select_states(std::span<const std::size_t> state_counts, const Search& search,
                        const Sequences& data, const FitOptions& options = {},
                        double held_out_share = 0.2);

/// How many numbers a fit with these options is free to choose, starting from `model`.
std::size_t free_parameters(const Hmm& model, const FitOptions& options = {});

}  // namespace trellis
