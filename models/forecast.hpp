#pragma once

#include <cstddef>
#include <cstdint>
#include <trellis/models/hmm.hpp>
#include <vector>

namespace trellis {

/// The long-run share of time in each state; with covariates, at their centre. If the chain can be
/// trapped in several closed sets of states, each counts by its chance from `initial()`.
std::vector<double> stationary_distribution(const Hmm& model);

/// Row t holds P(state at t | observations before t). Throws ImpossibleSequence, as do the rest.
Table<double> predicted_states(const Hmm& model, const Series& series);

/// Entry t is log p(observation t | those before it), or 0 if it is missing. They add up to the
/// log-likelihood.
std::vector<double> predictive_log_densities(const Hmm& model, const Series& series);

/// The forecast of one column at one step.
struct ColumnForecast {
  /// NaN for symbols; `mean` is also NaN where the family has none. Counts have whole quantiles.
  double mean = missing;
  double median = missing;
  double lower = missing;
  double upper = missing;
  std::vector<double> symbol_probabilities;  ///< Empty for numbers.
};

struct Forecast {
  std::vector<double> state_probabilities;
  std::vector<ColumnForecast> columns;  ///< For each modelled column.
};

struct ForecastOptions {
  double level = 0.95;  ///< Of the central interval from `lower` to `upper`.
  Series covariates;    ///< A row for each step ahead, as for `simulate`.
};

/// Entry h is for h + 1 steps after the end of the series.
std::vector<Forecast> forecast(const Hmm& model, const Series& series, std::size_t horizon,
                               const ForecastOptions& options = {});

/// Where within the jump of a count's distribution function its residual is taken.
enum class CountResiduals { mid_quantile, randomised };

struct ResidualOptions {
  CountResiduals counts = CountResiduals::mid_quantile;
  std::uint64_t seed = default_seed;
};

/// Step by modelled column: the normal quantile of each observation under its one-step forecast,
/// or NaN if it is missing. Under the true model they are standard normal (for counts, if
/// randomised). They are capped near 37.5 in size. Symbols have no order, so their columns are NaN;
/// a model with no other columns is refused.
Table<double> pseudo_residuals(const Hmm& model, const Sequences& data,
                               const ResidualOptions& options = {});

}  // namespace trellis
