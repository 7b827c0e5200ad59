#include <algorithm>
#include <trellis/models/fitting/clusters.hpp>
#include <trellis/models/fitting/maximisation.hpp>
#include <trellis/models/fitting/starts.hpp>
#include <trellis/models/parameters.hpp>

namespace trellis::detail {
namespace {

/// Renames the clusters after the known states that they most overlap, and then imposes those.
void agree_with(std::span<const std::optional<State>> known, std::vector<State>& labels,
                std::size_t states) {
  Table<double> overlap(states, states);
  for (std::size_t step = 0; step < known.size(); ++step) {
    if (known[step]) ++overlap(labels[step], *known[step]);
  }
  std::vector<State> renamed(states);
  for (std::size_t round = 0; round < states; ++round) {
    const auto entries = overlap.entries();
    const std::size_t best = std::ranges::max_element(entries) - entries.begin();
    renamed[best / states] = static_cast<State>(best % states);
    for (std::size_t other = 0; other < states; ++other) {
      overlap(best / states, other) = overlap(other, best % states) = -1;
    }
  }
  for (std::size_t step = 0; step < known.size(); ++step) {
    labels[step] = known[step].value_or(renamed[labels[step]]);
  }
}

void require_observations(const Series& series) {
  for (std::size_t column = 0; column < series.columns(); ++column) {
    std::size_t row = 0;
    while (row < series.rows() && is_missing(series(row, column))) ++row;
    if (row == series.rows()) {
      throw InvalidInput("every value in column {} is missing, so there is nothing to fit", column);
    }
  }
}

}  // namespace

Hmm undecided_model(const Search& search, const Sequences& data, const FitOptions& options) {
  const Series& series = data.series();
  const std::size_t states = search.states;
  const std::size_t covariates = search.transition_covariates;
  check_not_empty(series);
  if (covariates >= series.columns()) {
    throw InvalidInput("the data has {} columns; {} transition covariates leave no observation",
                       series.columns(), covariates);
  }
  const Series observed = series.some_columns(0, series.columns() - covariates);
  const Emission blank = placeholder(search.family, states, observed);

  const double even = 1 / static_cast<double>(states);
  std::vector<double> initial(states, even);
  if (options.topology == Topology::left_to_right) {
    std::ranges::fill(initial, 0);
    initial[0] = 1;
  }
  TransitionCovariates logit{std::vector<double>(covariates)};
  if (covariates > 0) logit.slopes.assign(states, Table<double>(states, covariates));
  const auto with = [&](const Emission& emission) {
    return Hmm(initial, {states, states, even}, emission, search.state_names, logit);
  };
  check_options(options, with(blank));
  with(blank).batch(data);
  require_observations(series);

  const Table<double> alike(series.rows(), states, 1);
  if (covariates > 0) {
    logit.centre =
        weighted_moments(series.some_columns(observed.columns(), covariates), alike)[0].mean;
  }
  UpdateRules rules = update_rules(options, typical_changes(series));
  return with_topology(with(blank.started(series, alike, rules)), options.topology);
}

Hmm starting_model(const Hmm& undecided, const Sequences& data, const FitOptions& options,
                   UpdateRules rules, std::uint64_t seed, std::size_t start) {
  const std::size_t states = undecided.states();
  std::seed_seq seeds{seed & 0xffffffff, seed >> 32, std::uint64_t{start}};
  Random random(seeds);
  const bool ordered = options.topology == Topology::left_to_right;
  std::vector<State> labels =
      ordered ? cut_sequences(data.lengths(), states, start, random)
              : cluster_steps(undecided.emission(), data.series(), start, random);
  if (!options.known_states.empty()) agree_with(options.known_states, labels, states);

  // Every state and move gets a little weight, as a zero or a collapse would be there to stay.
  const Table<double> weights = weights_of(labels, states, 0.02);
  Statistics counts{0, {1, states}, {states, states, 1}};
  count_moves(counts, data.lengths(), labels);
  Table<double> transition = undecided.transition();
  if (options.topology != Topology::mixture || rules.updates("initial")) {
    for (std::size_t from = 0; from < states; ++from) {
      set_proportional(transition.row(from), counts.transitions.row(from));
    }
  }
  const Hmm model(undecided.initial(), std::move(transition),
                  undecided.emission().started(data.series(), weights, rules),
                  undecided.state_names(), undecided.covariates());
  return with_topology(model, options.topology);
}

}  // namespace trellis::detail
