#include <algorithm>
#include <cmath>
#include <functional>
#include <trellis/models/simulate.hpp>

namespace trellis {
namespace {

/// How long a state lasts once it is entered: without durations, until the next step.
std::size_t draw_duration(const Stages& stages, std::size_t state, Random& random) {
  if (stages.trivial() || stages.absorbing(state)) return 1;
  const std::vector<double>& log_survival = stages.durations(state).log_survival;
  const auto beyond =
      std::ranges::lower_bound(log_survival, std::log(draw_uniform(random)), std::greater{});
  return beyond - log_survival.begin() - 1;
}

}  // namespace

Table<double> detail::unobserved_rows(const Hmm& model, std::size_t steps,
                                      const Series& covariates) {
  constexpr std::size_t most_values = 1'000'000'000;
  if (steps == 0 || steps > most_values / model.columns()) {
    throw InvalidInput("{} steps were asked for; this model takes from 1 to {}", steps,
                       most_values / model.columns());
  }
  const std::size_t needed = model.covariate_columns();
  if (needed == 0 && covariates.rows() > 0) {
    throw InvalidInput("covariates were given, but the model has none");
  }
  if (needed > 0 && (covariates.rows() != steps || covariates.columns() != needed)) {
    throw InvalidInput("the model needs {} covariates for each of {} steps, but was given {} by {}",
                       needed, steps, covariates.rows(), covariates.columns());
  }
  if (const auto fault = find_unusable_covariate(covariates)) refuse(*fault, covariates, {});
  Table<double> rows(steps, model.columns(), missing);
  for (std::size_t step = 0; step < covariates.rows(); ++step) {
    std::ranges::copy(covariates.row(step), rows.row(step).last(needed).begin());
  }
  return rows;
}

Simulation simulate(const Hmm& model, std::size_t steps, Random& random, const Series& covariates) {
  Simulation result{{}, detail::unobserved_rows(model, steps, covariates)};
  result.states.reserve(steps);
  Table<double> transition = model.transition();
  std::size_t state = 0;
  std::size_t next_move = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    const std::span<double> row = result.observations.row(step);
    if (model.has_covariates()) transition = model.transition_into(row);
    if (step == next_move) {
      state = draw_index(random, step == 0 ? std::span(model.initial()) : transition.row(state));
      next_move += draw_duration(model.stages(), state, random);
    }
    model.emission().sample(state, random, row);
    result.states.push_back(static_cast<State>(state));
  }
  return result;
}

}  // namespace trellis
