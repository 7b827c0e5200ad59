#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <trellis/models/forecast.hpp>
#include <trellis/models/simulate.hpp>
#include <trellis/models/special.hpp>
#include <trellis/semirings/queries.hpp>

namespace trellis {
namespace {

constexpr std::size_t max_horizon = 1'000'000;

std::size_t modelled_columns(const Hmm& model) {
  return model.emission().columns() - model.emission().covariates();
}

/// Moves a distribution over states into the step with this row of data.
void move_on(const Hmm& model, std::span<const double> now, std::span<const double> row,
             std::span<double> next) {
  const Table<double> varying =
      model.has_covariates() ? model.transition_into(row) : Table<double>();
  const Table<double>& transition = model.has_covariates() ? varying : model.transition();
  for (std::size_t to = 0; to < next.size(); ++to) {
    next[to] = detail::weighted_sum(now, [&](std::size_t from) { return transition(from, to); });
  }
}

/// The distribution of one column, given the probabilities of the states and any covariates.
class Prediction {
 public:
  Prediction(const Emission& emission, std::span<const double> states, std::span<double> row,
             std::size_t column)
      : emission_(emission), states_(states), row_(row), column_(column) {}

  ColumnForecast summary(double level) const {
    if (const Alphabet* alphabet = emission_.alphabet(column_)) {
      return {.symbol_probabilities = probabilities(alphabet->symbols.size())};
    }
    const double outside = (1 - level) / 2;
    if (emission_.is_circular(column_)) return summary_of_angles(outside);
    return {detail::weighted_sum(states_, [&](std::size_t state) { return mean_in(state); }),
            quantile(0.5), quantile(outside), quantile(1 - outside)};
  }

  /// `jump` is how far up the step of a count's distribution function to go.
  double residual(double x, double jump) const {
    const auto beyond = [&](Tail tail) {
      const double at = cdf(x, tail);
      return emission_.is_discrete(column_) ? std::lerp(cdf(x - 1, tail), at, jump) : at;
    };
    const double lower = beyond(Tail::lower);
    const double smaller = lower < 0.5 ? lower : beyond(Tail::upper);
    const double z = detail::normal_quantile(max(smaller, std::numeric_limits<double>::min()));
    return lower < 0.5 ? z : -z;
  }

 private:
  double mean_in(std::size_t state) const { return emission_.expected_value(state, row_, column_); }

  double cdf(double x, Tail tail = Tail::lower) const {
    row_[column_] = x;
    return detail::weighted_sum(
        states_, [&](std::size_t state) { return emission_.cdf(state, row_, column_, tail); });
  }

  std::vector<double> probabilities(std::size_t symbols) const {
    std::vector<double> alone(row_.size(), missing);
    std::vector<double> result(symbols);
    for (std::size_t symbol = 0; symbol < symbols; ++symbol) {
      alone[column_] = static_cast<double>(symbol);
      result[symbol] = detail::weighted_sum(states_, [&](std::size_t state) {
        return std::exp(emission_.log_density(state, alone));
      });
    }
    return result;
  }

  /// The least value above `low` at which `reached` holds.
  template <std::predicate<double> Reached>
  double bisect(double low, double high, Reached reached) const {
    while (true) {
      const double half = (low / 2) + (high / 2);
      const double middle = emission_.is_discrete(column_) ? std::floor(half) : half;
      if (middle <= low || middle >= high) return high;
      (reached(middle) ? high : low) = middle;
    }
  }

  double quantile(double probability) const {
    const auto reached = [&](double x) { return cdf(x) >= probability; };
    double low = -1;
    double high = 1;
    while (low > -1e307 && reached(low)) low *= 2;
    while (high < 1e307 && !reached(high)) high *= 2;
    return bisect(low, high, reached);
  }

  /// The circle is cut opposite the states' mean direction, so `lower` may be above `upper`.
  ColumnForecast summary_of_angles(double outside) const {
    constexpr double turn = 2 * std::numbers::pi;
    const double direction = std::atan2(
        detail::weighted_sum(states_, [&](std::size_t state) { return std::sin(mean_in(state)); }),
        detail::weighted_sum(states_, [&](std::size_t state) { return std::cos(mean_in(state)); }));
    const double cut = detail::wrapped(direction - (turn / 2));
    const double before = cdf(cut);
    const auto angle_at = [&](double probability) {
      return detail::wrapped(bisect(cut, cut + turn, [&](double x) {
        return cdf(detail::wrapped(x)) + (x > turn / 2 ? 1 : 0) - before >= probability;
      }));
    };
    return {direction, angle_at(0.5), angle_at(outside), angle_at(1 - outside)};
  }

  const Emission& emission_;
  std::span<const double> states_;
  std::span<double> row_;
  std::size_t column_;
};

}  // namespace

Table<double> predicted_states(const Hmm& model, const Series& series) {
  const Table<double> known = filtered(model.chain(series));
  Table<double> predicted(known.rows(), known.columns());
  std::ranges::copy(model.initial(), predicted.row(0).begin());
  for (std::size_t step = 1; step < known.rows(); ++step) {
    move_on(model, known.row(step - 1), series.row(step), predicted.row(step));
  }
  return predicted;
}

std::vector<double> predictive_log_densities(const Hmm& model, const Series& series) {
  // By Bayes' rule the density is predicted times emitted over filtered, in any one state. The
  // likeliest is used, in logs, as its predicted probability may be far below the smallest double.
  const HmmChain chain = model.chain(series);
  const auto messages = forward<fastest_isa>(SumProduct<>{}, chain).relative;
  std::vector<double> densities(series.rows());
  std::vector<double> before(model.states());
  std::vector<double> now(model.states());
  for (std::size_t step = 0; step < densities.size(); ++step, before.swap(now)) {
    for (std::size_t state = 0; state < now.size(); ++state)
      now[state] = log(messages(step, state));
    const std::size_t best = std::ranges::max_element(now) - now.begin();
    const double peak = now[best];
    if (peak == -infinity<double>) throw ImpossibleSequence(step);
    const double total = detail::log_sum(now.size(), [&](std::size_t i) { return now[i] - peak; });
    for (double& log_filtered : now) log_filtered = (log_filtered - peak) - total;
    if (std::ranges::all_of(series.row(step).first(modelled_columns(model)), is_missing)) continue;
    const auto arriving = [&](std::size_t from) {
      return before[from] + chain.pairwise(step - 1, from, best);
    };
    const double predicted =
        step == 0 ? chain.initial(best) : detail::log_sum(now.size(), arriving);
    densities[step] = predicted + chain.unary(step, best) - now[best];
  }
  return densities;
}

std::vector<Forecast> forecast(const Hmm& model, const Series& series, std::size_t horizon,
                               const ForecastOptions& options) {
  if (horizon == 0 || horizon > max_horizon) {
    throw InvalidInput("the horizon is {}; it must be from 1 to {}", horizon, max_horizon);
  }
  if (std::isnan(options.level) || options.level <= 0 || options.level >= 1) {
    throw InvalidInput("the level is {}; it must be between 0 and 1, such as 0.95", options.level);
  }
  Table<double> rows = detail::unobserved_rows(model, horizon, options.covariates);
  const Table<double> known = filtered(model.chain(series));
  std::span<const double> now = known.row(known.rows() - 1);
  std::vector<Forecast> forecasts(horizon, {std::vector<double>(model.states())});
  for (std::size_t ahead = 0; ahead < horizon; ++ahead) {
    auto& [states, columns] = forecasts[ahead];
    move_on(model, now, rows.row(ahead), states);
    now = states;
    for (std::size_t column = 0; column < modelled_columns(model); ++column) {
      const Prediction prediction(model.emission(), states, rows.row(ahead), column);
      columns.push_back(prediction.summary(options.level));
    }
  }
  return forecasts;
}

Table<double> pseudo_residuals(const Hmm& model, const Sequences& data,
                               const ResidualOptions& options) {
  std::vector<std::size_t> ordered;
  for (std::size_t column = 0; column < modelled_columns(model); ++column) {
    if (model.emission().alphabet(column) == nullptr) ordered.push_back(column);
  }
  if (ordered.empty()) {
    throw InvalidInput("residuals need numbers, but this model emits symbols, which have no order");
  }
  const Series& series = data.series();
  const Batch batch = model.batch(data);
  Random random(options.seed);
  Table<double> residuals(series.rows(), modelled_columns(model), missing);
  std::vector<double> row(series.columns());
  for (const StepRange steps : batch.sequences()) {
    const Table<double> predicted =
        predicted_states(model, series.some_rows(steps.first, steps.length()));
    for (std::size_t step = steps.first; step < steps.end; ++step) {
      std::ranges::copy(series.row(step), row.begin());
      for (const std::size_t column : ordered) {
        if (is_missing(series(step, column))) continue;
        const double jump =
            options.counts == CountResiduals::randomised ? draw_uniform(random) : 0.5;
        const Prediction prediction(model.emission(), predicted.row(step - steps.first), row,
                                    column);
        residuals(step, column) = prediction.residual(series(step, column), jump);
      }
    }
  }
  return residuals;
}

}  // namespace trellis
