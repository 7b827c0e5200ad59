#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <trellis/models/fitting/duration_update.hpp>
#include <trellis/models/fitting/logit.hpp>
#include <trellis/models/fitting/maximisation.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/models/special.hpp>

namespace trellis {
namespace {

/// The prior as if it were data.
Statistics pseudocounts(const Prior& prior, std::size_t states) {
  Statistics counts{0, Table<double>(1, states, prior.initial),
                    Table<double>(states, states, prior.transition)};
  detail::add_counts(counts.transitions, prior.transition_counts);
  for (std::size_t state = 0; state < states; ++state) {
    counts.transitions(state, state) += prior.sticky;
    if (!prior.initial_counts.empty()) counts.initial(0, state) += prior.initial_counts[state];
  }
  return counts;
}

void add_rows(std::span<double> sum, const Table<double>& table) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t column = 0; column < sum.size(); ++column) sum[column] += table(row, column);
  }
}

void repeat_row(Table<double>& table, std::span<const double> row) {
  for (std::size_t index = 0; index < table.rows(); ++index) {
    std::ranges::copy(row, table.row(index).begin());
  }
}

void check_prior(const Prior& prior, std::size_t states) {
  const auto check = [](std::span<const double> counts) {
    for (const double count : counts) {
      if (!std::isfinite(count) || count < 0) {
        throw InvalidInput("a pseudocount is {}; it must be a finite number from 0", count);
      }
    }
  };
  check(std::array{prior.initial, prior.transition, prior.emission, prior.sticky});
  check(prior.initial_counts);
  check(prior.transition_counts.entries());
  if (!prior.initial_counts.empty() && prior.initial_counts.size() != states) {
    throw InvalidInput("the prior has {} initial counts, but there are {} states",
                       prior.initial_counts.size(), states);
  }
  const Table<double>& table = prior.transition_counts;
  if (table.rows() != 0 && (table.rows() != states || table.columns() != states)) {
    throw InvalidInput("the prior's transition counts are {} by {}, but there are {} states",
                       table.rows(), table.columns(), states);
  }
}

void check_frozen(const std::vector<std::string>& frozen, const Hmm& model) {
  if (frozen.empty()) return;
  std::vector<std::string> keys = fitted_keys(model.emission());
  if (keys.empty()) return;  // Only a user's family knows its own keys.
  keys.insert(keys.begin(), {"initial", "transition", "emission"});
  if (model.has_durations()) keys.emplace_back("durations");
  for (const std::string& key : frozen) {
    if (std::ranges::find(keys, key) == keys.end()) {
      throw InvalidInput("{} cannot be frozen; the parameters of this model are {}",
                         detail::in_quotes(key), fmt::join(keys, ", "));
    }
  }
}

}  // namespace

UpdateRules update_rules(const FitOptions& options, std::vector<double> scales) {
  return {.frozen = {options.frozen.begin(), options.frozen.end()},
          .pseudocount = options.prior.emission,
          .relative_floor = options.floor,
          .scales = std::move(scales)};
}

Hmm updated(const Hmm& model, const Statistics& statistics, const FitOptions& options,
            UpdateRules& rules) {
  const Statistics prior = pseudocounts(options.prior, model.states());
  Statistics counts = prior;
  detail::add_counts(counts.initial, statistics.initial);
  detail::add_counts(counts.transitions, statistics.transitions);

  std::vector<double> initial = model.initial();
  Table<double> transition = model.transition();
  TransitionCovariates covariates = model.covariates();
  if (options.topology != Topology::mixture) {
    if (rules.updates("initial")) detail::set_proportional(initial, counts.initial.row(0));
    for (std::size_t from = 0; from < model.states() && rules.updates("transition"); ++from) {
      if (model.has_covariates()) {
        detail::fit_logit(transition.row(from), covariates.slopes[from], covariates.centre,
                          statistics.moves[from], prior.transitions.row(from));
      } else {
        detail::set_proportional(transition.row(from), counts.transitions.row(from));
      }
    }
  } else if (rules.updates("initial") && rules.updates("transition")) {
    add_rows(counts.initial.row(0), counts.transitions);
    detail::set_proportional(initial, counts.initial.row(0));
    repeat_row(transition, initial);
  }
  Hmm next(std::move(initial), std::move(transition),
           rules.updates("emission") ? model.emission().fitted(statistics.emission, rules)
                                     : model.emission(),
           model.state_names(), std::move(covariates));
  next = next.with_column_names(model.column_names());
  if (!model.has_durations()) return next;
  return next.with_durations(rules.updates("durations")
                                 ? detail::updated_durations(model, statistics.durations)
                                 : model.durations());
}

double log_prior(const Hmm& model, const Prior& prior) {
  const auto log_product = [](std::span<const double> counts, std::span<const double> chances) {
    return detail::weighted_sum(
        counts, [&](std::size_t index) { return chances[index] > 0 ? log(chances[index]) : 0; });
  };
  const Statistics counts = pseudocounts(prior, model.states());
  return log_product(counts.initial.entries(), model.initial()) +
         log_product(counts.transitions.entries(), model.transition().entries()) +
         (prior.emission > 0 ? prior.emission * model.emission().smoothed_log_sum() : 0);
}

Hmm with_topology(const Hmm& model, Topology topology) {
  if (topology == Topology::full) return model;
  std::vector<double> initial = model.initial();
  Table<double> transition = model.transition();
  if (topology == Topology::mixture) {
    std::ranges::fill(initial, 0);
    add_rows(initial, transition);
    detail::set_proportional(initial, initial);
    repeat_row(transition, initial);
  } else {
    for (std::size_t from = 0; from < model.states(); ++from) {
      const auto row = transition.row(from);
      if (std::ranges::count(row.first(from), 0) == static_cast<std::ptrdiff_t>(from)) continue;
      std::ranges::fill(row.first(from), 0);
      if (std::ranges::max(row) == 0) row[from] = 1;
      detail::set_proportional(row, row);
    }
  }
  const Hmm shaped = Hmm(std::move(initial), std::move(transition), model.emission(),
                         model.state_names(), model.covariates())
                         .with_column_names(model.column_names());
  return model.has_durations() ? shaped.with_durations(model.durations()) : shaped;
}

void check_options(const FitOptions& options, const Hmm& model) {
  if (!(options.tolerance >= 0)) {
    throw InvalidInput("the tolerance is {}; it must be 0 or more", options.tolerance);
  }
  if (std::isnan(options.floor) || options.floor < 1e-12 || options.floor > 1) {
    throw InvalidInput("the floor is {}; it must be from 1e-12 to 1", options.floor);
  }
  if (options.topology == Topology::mixture && model.has_covariates()) {
    throw InvalidInput("the mixture topology has no transitions for covariates to act on");
  }
  if (model.has_durations() &&
      (options.topology == Topology::mixture || options.prior.sticky > 0)) {
    throw InvalidInput("the durations say how long a state lasts, so {} does not apply",
                       options.prior.sticky > 0 ? "a sticky prior" : "the mixture topology");
  }
  check_prior(options.prior, model.states());
  check_frozen(options.frozen, model);
}

}  // namespace trellis
