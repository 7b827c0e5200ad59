#include <algorithm>
#include <cmath>
#include <trellis/models/fitting/duration_update.hpp>
#include <trellis/models/fitting/maximisation.hpp>
#include <trellis/models/fitting/starts.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/models/selection.hpp>

namespace trellis {
namespace {

Sequences first_steps(const Sequences& data, std::size_t steps) {
  std::vector<std::size_t> lengths;
  for (std::size_t left = steps; left > 0; left -= lengths.back()) {
    lengths.push_back(std::min(left, data.lengths()[lengths.size()]));
  }
  return {data.series().some_rows(0, steps), std::move(lengths)};
}

double observed_steps(const Emission& emission, const Series& series) {
  double count = 0;
  for (std::size_t step = 0; step < series.rows(); ++step) {
    const auto row = series.row(step).first(emission.modelled_columns());
    if (!std::ranges::all_of(row, is_missing)) ++count;
  }
  return count;
}

/// The first candidate with the lowest score, among the sound ones if there are any.
template <class Score>
std::size_t lowest(const std::vector<Candidate>& candidates, Score score) {
  const auto best = std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
    return std::pair(!candidate.fit.collapsed.empty(), score(candidate));
  });
  return best - candidates.begin();
}

}  // namespace

std::size_t free_parameters(const Hmm& model, const FitOptions& options) {
  const Hmm shaped = with_topology(model, options.topology);
  const UpdateRules rules = update_rules(options, {});
  const auto free_in = [](std::span<const double> row) {
    return row.size() - std::ranges::count(row, 0) - 1;
  };
  std::size_t count = rules.updates("emission") ? model.emission().free_parameters(rules) : 0;
  const std::size_t initial = rules.updated({"initial"}) * free_in(shaped.initial());
  if (options.topology == Topology::mixture)
    return count + (rules.updated({"transition"}) * initial);
  for (std::size_t from = 0; from < model.states() && rules.updates("transition"); ++from) {
    count += free_in(shaped.transition().row(from)) * (1 + model.covariates().centre.size());
  }
  if (shaped.has_durations() && rules.updates("durations"))
    count += detail::free_duration_parameters(shaped);
  return count + initial;
}

Selection select_states(std::span<const std::size_t> state_counts, const Search& search,
                        const Sequences& data, const FitOptions& options, double held_out_share) {
  if (state_counts.empty()) throw InvalidInput("there are no numbers of states to compare");
  std::ranges::for_each(state_counts, detail::check_state_count);
  if (std::isnan(held_out_share) || held_out_share < 0 || held_out_share >= 1) {
    throw InvalidInput("the held-out share is {}; it must be from 0 to below 1", held_out_share);
  }
  const std::size_t steps = data.series().rows();
  Selection selection{.held_out_steps =
                          static_cast<std::size_t>(held_out_share * static_cast<double>(steps))};
  const std::size_t kept = steps - selection.held_out_steps;
  FitOptions on_kept = options;
  on_kept.known_states.resize(std::min(kept, options.known_states.size()));

  for (const std::size_t states : state_counts) {
    const Search sized{.states = states,
                       .family = search.family,
                       .transition_covariates = search.transition_covariates};
    const Hmm undecided = detail::undecided_model(sized, data, options);
    Fit whole = detail::fit_from_starts(undecided, search, data, options);
    selection.interrupted = whole.stopped == Stop::interrupted;

    std::optional<double> held_out;
    if (kept < steps && !selection.interrupted) {
      const Fit part = detail::fit_from_starts(undecided, search, first_steps(data, kept), on_kept);
      selection.interrupted = part.stopped == Stop::interrupted;
      if (!selection.interrupted) {
        held_out = detail::total_log_likelihood(part.model, data) - part.log_likelihood;
      }
    }
    const std::size_t parameters = free_parameters(
        search.durations ? detail::with_like_durations(undecided, *search.durations) : undecided,
        options);
    const auto penalised = [&, deviance = -2 * whole.log_likelihood](double each) {
      return deviance + (each * static_cast<double>(parameters));
    };
    selection.candidates.push_back(
        {states, std::move(whole), parameters, penalised(2),
         penalised(std::log(observed_steps(undecided.emission(), data.series()))), held_out});
    if (selection.interrupted) break;
  }

  const auto held_out_loss = [](const Candidate& candidate) {
    return -candidate.held_out_log_likelihood.value_or(-infinity<double>);
  };
  selection.best_by_aic = lowest(selection.candidates, std::mem_fn(&Candidate::aic));
  selection.best_by_bic = lowest(selection.candidates, std::mem_fn(&Candidate::bic));
  const std::size_t best = lowest(selection.candidates, held_out_loss);
  if (std::isfinite(held_out_loss(selection.candidates[best]))) selection.best_by_held_out = best;
  return selection;
}

}  // namespace trellis
