#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <trellis/models/forecast.hpp>
#include <trellis/models/semi_markov.hpp>
#include <trellis/models/simulate.hpp>
#include <trellis/models/special.hpp>
#include <trellis/stream.hpp>

namespace trellis {
namespace {

constexpr std::size_t max_horizon = 1'000'000;

/// Calls visit(step, weights) with the weight of each state given the observations before that
/// step, up to a common factor. Throws ImpossibleSequence.
template <std::invocable<std::size_t, std::span<const Scaled<>>> Visit>
void predict(const SemiMarkovChain& chain, Visit visit) {
  Stream<SumProduct<>, const Segmented<HmmChain>&, fastest_isa> stream({}, chain.nodes);
  std::vector<Scaled<>> arriving(chain.nodes.states(0));
  std::vector<Scaled<>> weights(chain.states(0));
  for (std::size_t step = 0; step < chain.length(); ++step) {
    stream.advance(arriving);
    stream.require_possible();
    chain.stages.add_up_message<Scaled<>>(arriving, weights);
    visit(step, weights);
  }
}

/// The rows of a series and then some more.
Table<double> joined(const Series& series, const Table<double>& more) {
  Table<double> rows(series.rows() + more.rows(), more.columns());
  for (std::size_t step = 0; step < rows.rows(); ++step) {
    std::ranges::copy(step < series.rows() ? series.row(step) : more.row(step - series.rows()),
                      rows.row(step).begin());
  }
  return rows;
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
  Table<double> predicted(series.rows(), model.states());
  predict(semi_markov_chain(model, series),
          [&](std::size_t step, std::span<const Scaled<>> weights) {
            normalise<double>(weights, predicted.row(step));
          });
  return predicted;
}

std::vector<double> predictive_log_densities(const Hmm& model, const Series& series) {
  const SemiMarkovChain chain = semi_markov_chain(model, series);
  std::vector<double> densities(series.rows());
  std::vector<double> emitted(model.states());
  predict(chain, [&](std::size_t step, std::span<const Scaled<>> weights) {
    if (std::ranges::all_of(series.row(step).first(model.emission().modelled_columns()),
                            is_missing))
      return;
    chain.nodes.base().fill_unary({&step, 1}, {emitted.data(), emitted.size(), 1});
    // In logs, as the state that explains the step may be far less likely than the smallest double.
    const Scaled<> total = std::accumulate(weights.begin(), weights.end(), Scaled<>::zero());
    densities[step] = detail::log_sum(emitted.size(), [&](std::size_t state) {
      return log(weights[state] / total) + emitted[state];
    });
  });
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
  semi_markov_chain(model, series);  // Refuses bad data.
  std::vector<Forecast> forecasts(horizon, {std::vector<double>(model.states())});
  predict(semi_markov_chain(model, joined(series, rows)),
          [&](std::size_t step, std::span<const Scaled<>> weights) {
            if (step < series.rows()) return;
            normalise<double>(weights, forecasts[step - series.rows()].state_probabilities);
          });
  for (std::size_t ahead = 0; ahead < horizon; ++ahead) {
    auto& [states, columns] = forecasts[ahead];
    for (std::size_t column = 0; column < model.emission().modelled_columns(); ++column) {
      const Prediction prediction(model.emission(), states, rows.row(ahead), column);
      columns.push_back(prediction.summary(options.level));
    }
  }
  return forecasts;
}

Table<double> pseudo_residuals(const Hmm& model, const Sequences& data,
                               const ResidualOptions& options) {
  std::vector<std::size_t> ordered;
  for (std::size_t column = 0; column < model.emission().modelled_columns(); ++column) {
    if (model.emission().alphabet(column) == nullptr) ordered.push_back(column);
  }
  if (ordered.empty()) {
    throw InvalidInput("residuals need numbers, but this model emits symbols, which have no order");
  }
  const Series& series = data.series();
  const SemiMarkovBatch batch = semi_markov_batch(model, data);
  Random random(options.seed);
  Table<double> residuals(series.rows(), model.emission().modelled_columns(), missing);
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
