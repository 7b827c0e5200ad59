#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <trellis/models/fit.hpp>
#include <trellis/models/fitting/duration_update.hpp>
#include <trellis/models/fitting/maximisation.hpp>
#include <trellis/models/fitting/starts.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/models/semi_markov.hpp>
#include <trellis/threads.hpp>

namespace trellis {
namespace {

constexpr std::size_t max_restarts = 10'000;

Corpus corpus_of(const Hmm& shape, const Sequences& sequences, const FitOptions& options) {
  const TrainingData data(shape, sequences, options.known_states);
  const Series& series = sequences.series();
  std::vector<ColumnSample> columns;
  sample_columns(columns, series, series.rows());
  return {series.rows(), std::move(columns),
          [data](const Hmm& model, Training training) { return data.statistics(model, training); },
          [&](const Hmm& model) { return detail::total_log_likelihood(model, sequences); }};
}

/// What all the starts of a fit share.
struct Problem {
  Corpus data;
  const FitOptions& options;
  UpdateRules rules;
  /// The spacing of doubles near the data, in typical changes. An offset of 1e9 makes it 1e-7.
  double coarseness = 0;

  Problem(Corpus given, const FitOptions& chosen)
      : data(std::move(given)),
        options(chosen),
        rules(update_rules(chosen, typical_changes(data.columns))) {
    for (std::size_t column = 0; column < data.columns.size(); ++column) {
      coarseness = std::max(coarseness, data.columns[column].largest / rules.scales[column]);
    }
    coarseness *= std::numeric_limits<double>::epsilon();
  }

  /// The largest loss in an objective that rounding explains. A collapsed state magnifies it.
  double rounding(double objective, bool collapsed) const {
    const double size = static_cast<double>(data.steps) + std::abs(objective);
    return size * std::max(coarseness, 1e-10) / (collapsed ? options.floor : 1);
  }
};

/// The updates of one start.
class Climb {
 public:
  Climb(const Problem& problem, Hmm start)
      : problem_(&problem),
        model_(std::move(start)),
        statistics_(problem.data.statistics(model_, problem.options.training)),
        history_{statistics_.log_likelihood + log_prior(model_, problem.options.prior)} {
    if (problem.options.max_updates == 0) stopped_ = Stop::max_updates;
  }

  double objective() const { return history_.back(); }
  std::size_t updates() const { return history_.size() - 1; }
  bool running() const { return !stopped_; }
  std::optional<Stop> stopped() const { return stopped_; }
  bool sound() const { return collapsed_.empty(); }

  /// A sound fit beats any collapsed one, whose likelihood is set by the floor.
  std::pair<bool, double> rank() const { return {sound(), objective()}; }

  void update() {
    const FitOptions& options = problem_->options;
    UpdateRules rules = problem_->rules;
    Hmm next = updated(model_, statistics_, options, rules);
    // No update follows the last, so its likelihood is all that is needed of it.
    const bool last = updates() + 1 == options.max_updates &&
                      options.training == Training::baum_welch && options.known_states.empty();
    std::optional<Statistics> statistics;
    if (!last) statistics = problem_->data.statistics(next, options.training);
    const double score = last ? problem_->data.log_likelihood(next) : statistics->log_likelihood;
    const double reached = score + log_prior(next, options.prior);
    const double gain = reached - objective();

    // Raising a start to the floor lowers its likelihood, and is no reason to stop.
    const bool raised = updates() == 0 && !rules.collapsed.empty() && gain < 0;
    if (gain < -problem_->rounding(reached, !rules.collapsed.empty()) && !raised) {
      worst_loss_ = std::max(worst_loss_, -gain);
      if (options.tolerance > 0) {
        stopped_ = Stop::decreased;
        return;
      }
    }
    model_ = std::move(next);
    if (last) log_likelihood_ = score;
    if (statistics) statistics_ = std::move(*statistics);
    collapsed_.assign(rules.collapsed.begin(), rules.collapsed.end());
    history_.push_back(reached);
    if (options.tolerance > 0 && gain < options.tolerance && !raised) {
      stopped_ = Stop::converged;
    } else if (updates() == options.max_updates) {
      stopped_ = Stop::max_updates;
    }
  }

  /// Stops if, at its present pace, it would not reach a sound rival that has finished.
  void yield_to(const Climb& rival) {
    constexpr std::size_t patience = 100;
    if (!running() || updates() < patience || rival.running() || !rival.sound()) return;
    const auto left = static_cast<double>(problem_->options.max_updates - updates());
    const double pace = objective() - history_[updates() - 1];
    if (objective() + (pace * left) < rival.objective() - 1) stopped_ = Stop::max_updates;
  }

  Fit result() const {
    const Stop stopped = stopped_.value_or(Stop::interrupted);
    const double score = log_likelihood_ ? *log_likelihood_ : problem_->data.log_likelihood(model_);
    return {model_, score, updates(), stopped, history_, collapsed_, warnings(stopped)};
  }

 private:
  std::vector<std::string> warnings(Stop stopped) const {
    std::vector<std::string> all = detail::collapse_warnings(model_, collapsed_);
    for (std::size_t state = 0; state < model_.states(); ++state) {
      double visits = statistics_.initial(0, state);
      for (std::size_t from = 0; from < model_.states(); ++from) {
        visits += statistics_.transitions(from, state);
      }
      if (visits < 1e-6) {
        all.push_back(fmt::format("state {} is never visited, so the data says nothing about it",
                                  detail::in_quotes(model_.state_names()[state])));
      }
    }
    if (worst_loss_ > 0) {
      all.push_back(fmt::format("an update lost {:.3g}, more than rounding explains", worst_loss_));
    }
    if (stopped == Stop::max_updates && problem_->options.tolerance > 0 && updates() > 0) {
      all.push_back(
          fmt::format("the fit has not converged: the last of its {} updates gained {:.3g}",
                      updates(), objective() - history_[updates() - 1]));
    }
    return all;
  }

  const Problem* problem_;
  Hmm model_;
  Statistics statistics_;                 ///< After the last update, those that it was made from.
  std::optional<double> log_likelihood_;  ///< Of the model, if that has been computed.
  std::vector<double> history_;
  std::vector<std::size_t> collapsed_;
  std::optional<Stop> stopped_;
  double worst_loss_ = 0;
};

const Climb& leader(const std::vector<Climb>& climbs) {
  return *std::ranges::max_element(climbs, {}, &Climb::rank);
}

/// Updates all the starts in step, so that progress is reported from the caller's thread.
Fit best_of(std::vector<Climb> climbs, std::size_t states, const FitOptions& options) {
  bool interrupted = false;
  for (std::size_t round = 1; !interrupted; ++round) {
    std::vector<Climb*> running;
    for (Climb& climb : climbs) {
      if (climb.running()) running.push_back(&climb);
    }
    if (running.empty()) break;
    detail::in_parallel(running.size(), [&](std::size_t index) { running[index]->update(); });
    const Climb& best = leader(climbs);
    for (Climb* climb : running) climb->yield_to(best);
    const std::size_t left = std::ranges::count_if(climbs, &Climb::running);
    interrupted =
        options.progress &&
        !options.progress({states, round, climbs.size(), climbs.size() - left, best.objective()}) &&
        left > 0;
  }

  // Many starts reach one optimum with their states in other orders. Taking the first of them, not
  // the one that rounding favours, makes the order repeatable.
  const Climb& top = leader(climbs);
  const auto within = [&](double gap) {
    return [&top, gap](const Climb& climb) {
      return climb.sound() == top.sound() && climb.objective() >= top.objective() - gap;
    };
  };
  Fit fit = std::ranges::find_if(climbs, [&](const Climb& climb) {
              return within(1e-4)(climb) && climb.stopped() == top.stopped();
            })->result();
  if (interrupted) fit.stopped = Stop::interrupted;
  fit.starts = climbs.size();
  fit.starts_at_best = std::ranges::count_if(climbs, within(0.01));
  return fit;
}

/// Goes on from the best plain fit of a search to one with durations.
Fit with_fitted_durations(const Fit& plain, const Durations& shape, const Sequences& data,
                          FitOptions options) {
  const bool interrupted = plain.stopped == Stop::interrupted;
  if (interrupted) options.max_updates = 0;
  Fit found = fit(detail::with_like_durations(plain.model, shape), data, options);
  if (interrupted) found.stopped = Stop::interrupted;
  found.starts = plain.starts;
  found.starts_at_best = plain.starts_at_best;
  return found;
}

}  // namespace

std::string_view stop_name(Stop stop) {
  constexpr std::array names{"converged", "max_updates", "interrupted", "decreased"};
  return names.at(static_cast<std::size_t>(stop));
}

Fit fit(const Hmm& start, const Sequences& data, const FitOptions& options) {
  check_options(options, start);
  return fit(start, corpus_of(start, data, options), options);
}

Fit fit(const Hmm& start, const Corpus& data, const FitOptions& options) {
  check_options(options, start);
  const Problem problem(data, options);
  return best_of({Climb(problem, with_topology(start, options.topology))}, start.states(), options);
}

Fit fit(const Search& search, const Sequences& data, const FitOptions& options) {
  return detail::fit_from_starts(detail::undecided_model(search, data, options), search, data,
                                 options);
}

namespace detail {

Fit fit_from_starts(const Hmm& undecided, const Search& search, const Sequences& data,
                    const FitOptions& options) {
  if (search.restarts == 0 || search.restarts > max_restarts) {
    throw InvalidInput("restarts is {}; it must be from 1 to {}", search.restarts, max_restarts);
  }
  for (const std::string& key : options.frozen) {
    if (key != "initial") {
      throw InvalidInput("freezing {} needs a starting model to take it from", in_quotes(key));
    }
  }
  if (search.durations) check_options(options, with_like_durations(undecided, *search.durations));
  const Problem problem(corpus_of(undecided, data, options), options);
  std::vector<std::optional<Climb>> started(undecided.states() == 1 ? 1 : search.restarts);
  in_parallel(started.size(), [&](std::size_t start) {
    started[start].emplace(
        problem, starting_model(undecided, data, options, problem.rules, search.seed, start));
  });
  std::vector<Climb> climbs;
  climbs.reserve(started.size());
  for (std::optional<Climb>& climb : started) climbs.push_back(std::move(*climb));
  Fit best = best_of(std::move(climbs), undecided.states(), options);
  return search.durations ? with_fitted_durations(best, *search.durations, data, options)
                          : std::move(best);
}

std::vector<std::string> collapse_warnings(const Hmm& model, std::span<const std::size_t> states) {
  const bool joint = model.emission().name() == "multivariate_gaussian";
  std::vector<std::string> warnings;
  for (const std::size_t state : states) {
    warnings.push_back(fmt::format(
        "state {} collapsed: its {} and is held at the floor, which inflates the likelihood",
        in_quotes(model.state_names()[state]),
        joint ? "covariance became singular" : "spread shrank to nothing"));
  }
  return warnings;
}

double total_log_likelihood(const Hmm& model, const Sequences& data) {
  const std::vector<double> each = log_likelihood(semi_markov_batch(model, data));
  return std::accumulate(each.begin(), each.end(), 0.0);
}

}  // namespace detail
}  // namespace trellis
