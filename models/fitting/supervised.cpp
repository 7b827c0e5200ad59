#include <algorithm>
#include <trellis/models/fit.hpp>
#include <trellis/models/fitting/maximisation.hpp>
#include <trellis/models/fitting/starts.hpp>

namespace trellis {
namespace {

/// The choice, with an unknown symbol in each categorical column.
FamilyChoice with_unknown_symbols(FamilyChoice choice, const std::string& unknown,
                                  const Series& series) {
  if (unknown.empty()) return choice;
  const Emission shape = detail::placeholder(choice, 1, series);
  choice.alphabets.resize(series.columns());
  for (std::size_t column = 0; column < series.columns(); ++column) {
    if (shape.alphabet(column) == nullptr) continue;
    auto& [symbols, index] = choice.alphabets[column] = *shape.alphabet(column);
    if (index) continue;
    index = std::ranges::find(symbols, unknown) - symbols.begin();
    if (index == symbols.size()) symbols.push_back(unknown);
  }
  return choice;
}

double log_density_along(const Emission& emission, const Series& series,
                         std::span<const State> states) {
  double sum = 0;
  for (std::size_t step = 0; step < states.size(); ++step) {
    sum += emission.log_density(states[step], series.row(step));
  }
  return sum;
}

/// One update is enough, unless components or parts of rows are still hidden.
Emission emission_along(Emission emission, const Series& series, std::span<const State> states,
                        UpdateRules& rules) {
  const Table<double> weights = detail::weights_of(states, emission.states());
  emission = emission.started(series, weights, rules);
  double reached = log_density_along(emission, series, states);
  for (int round = 0; round < 1000; ++round) {
    rules.collapsed.clear();
    emission = emission.fitted(emission.statistics(series, weights), rules);
    const double before = std::exchange(reached, log_density_along(emission, series, states));
    if (!(reached - before > 1e-9)) break;
  }
  return emission;
}

}  // namespace

Fit fit_supervised(const Sequences& data, std::span<const State> states,
                   const SupervisedOptions& options) {
  const Series& series = data.series();
  detail::check_not_empty(series);
  if (states.size() != series.rows()) {
    throw InvalidInput("there are {} states, but the data has {} steps", states.size(),
                       series.rows());
  }
  const std::size_t needed = std::size_t{std::ranges::max(states)} + 1;
  const std::vector<std::string>& names = options.state_names;
  if (!names.empty() && needed > names.size()) {
    throw InvalidInput("state {} occurs, but there are only {} state names", needed - 1,
                       names.size());
  }
  const Search search{
      .states = std::max(needed, names.size()),
      .family = with_unknown_symbols(options.family, options.unknown_symbol, series),
      .state_names = names};
  const double each = options.pseudocount;
  const FitOptions smoothed{.prior = {.initial = each, .transition = each, .emission = each}};
  const Hmm undecided = detail::undecided_model(search, data, smoothed);

  UpdateRules rules = update_rules(smoothed, typical_changes(series));
  const Emission emission = emission_along(undecided.emission(), series, states, rules);
  Statistics counts = detail::no_counts(search.states);
  detail::count_moves(counts, data.lengths(), states);
  rules.frozen = {"emission"};
  const Hmm model = updated({undecided.initial(), undecided.transition(), emission, names}, counts,
                            smoothed, rules);

  const double log_likelihood = detail::total_log_likelihood(model, data);
  const std::vector<std::size_t> collapsed(rules.collapsed.begin(), rules.collapsed.end());
  return {model,
          log_likelihood,
          0,
          Stop::converged,
          {log_likelihood},
          collapsed,
          detail::collapse_warnings(model, collapsed)};
}

}  // namespace trellis
