#include <algorithm>
#include <cmath>
#include <numeric>
#include <trellis/models/fitting/duration_update.hpp>
#include <trellis/models/maximise.hpp>
#include <trellis/models/parameters.hpp>

// A segment that has lasted d steps ends there with the hazard P(d) / P(d or more), and otherwise
// outlasts d. The likelihood is a product of such choices, of which a censored segment only lacks
// the last, and the hazards already take the minimum and the maximum into account.
namespace trellis::detail {
namespace {

/// The counts of one state. Entry d - 1 is for a duration of d.
struct Choices {
  std::span<const double> ended;
  std::span<const double> outlasted;
};

/// Kaplan and Meier's estimate. A duration that no segment reached keeps its hazard.
void fit_table(std::span<double> row, std::size_t minimum, const DurationTable& old, Choices seen) {
  double survival = 1;
  for (std::size_t duration = minimum; duration < minimum + row.size(); ++duration) {
    double ends = seen.ended[duration - 1];
    double goes_on = seen.outlasted[duration - 1];
    if (ends + goes_on == 0) {
      const double reached = old.log_survival[duration];
      ends = reached > -infinity<double> ? std::exp(old.log_probability[duration] - reached) : 1;
      goes_on = ends < 1 ? std::exp(old.log_survival[duration + 1] - reached) : 0;
    }
    row[duration - minimum] = survival * (ends / (ends + goes_on));
    survival *= goes_on / (ends + goes_on);
  }
}

/// For each count, the derivative of its log-probability by the log of the mean count and by the
/// log of the size, less that of a count of zero.
std::vector<std::array<double, 2>> scores(const Durations& one) {
  const double mean = one.mean[0] - static_cast<double>(one.minimum);
  std::vector<std::array<double, 2>> all(one.maximum - one.minimum + 1, {0, 0});
  for (std::size_t count = 0; count + 1 < all.size(); ++count) {
    all[count + 1] = all[count];
    if (one.size.empty()) {
      all[count + 1][0] += 1;
    } else {
      const auto n = static_cast<double>(count);
      const double share = one.size[0] / (one.size[0] + mean);
      all[count + 1][0] += share;
      all[count + 1][1] += share * (mean - n) / (one.size[0] + n);
    }
  }
  return all;
}

/// Of the choices, under the durations of one state, with its gradient as for `scores`.
double log_likelihood(const Durations& one, Choices seen, std::span<double> gradient) {
  const auto [log_probability, log_survival] = DurationTable(one, 0);
  const auto score = scores(one);
  std::array<double, 2> later = score.back();  // The mean score of all longer durations.
  double sum = 0;
  for (std::size_t duration = one.maximum; duration-- > one.minimum;) {
    const double log_end = log_probability[duration] - log_survival[duration];
    const double log_go_on = log_survival[duration + 1] - log_survival[duration];
    const double ended = seen.ended[duration - 1];
    const double outlasted = seen.outlasted[duration - 1];
    sum += (ended * log_end) + (outlasted * log_go_on);
    const double surplus = (ended * std::exp(log_go_on)) - (outlasted * std::exp(log_end));
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      const double gap = score[duration - one.minimum][i] - later[i];
      gradient[i] += surplus * gap;
      later[i] += std::exp(log_end) * gap;
    }
  }
  return sum;
}

void fit_count(Durations& durations, std::size_t state, Choices seen) {
  const auto minimum = static_cast<double>(durations.minimum);
  const double segments = seen.ended[durations.minimum - 1] + seen.outlasted[durations.minimum - 1];
  if (segments == 0 || durations.mean[state] == minimum) return;

  const auto logarithm_of = [](double start) {
    return Variable{std::log(start), true, std::log(std::min(start, 1e-8)),
                    std::log(std::max(start, 1e8))};
  };
  std::vector<Variable> variables{logarithm_of(durations.mean[state] - minimum)};
  if (!durations.size.empty()) variables.push_back(logarithm_of(durations.size[state]));
  const auto at = [&](std::span<const double> logs) {
    Durations one{durations.family, durations.minimum, durations.maximum};
    one.mean = {minimum + std::exp(logs[0])};
    if (logs.size() > 1) one.size = {std::exp(logs[1])};
    return one;
  };
  const auto per_segment = [&](std::span<const double> logs, std::span<double> gradient) {
    const double sum = log_likelihood(at(logs), seen, gradient);
    for (double& slope : gradient) slope /= segments;
    return sum / segments;
  };
  const Durations best = at(maximise(per_segment, variables));
  durations.mean[state] = best.mean[0];
  if (!best.size.empty()) durations.size[state] = best.size[0];
}

/// Nearly geometric, with a little of every duration, as a zero would be there to stay.
void start_table(std::span<double> row, double mean_count) {
  for (std::size_t count = 0; count < row.size(); ++count) {
    row[count] = std::pow(mean_count / (1 + mean_count), count) + 1e-3;
  }
  set_proportional(row, row);
}

}  // namespace

void count_start(DurationCounts& counts, const Stages& stages, std::size_t node, double count) {
  if (stages.stage_of(node) == 0) counts.ended(stages.state_of(node), 0) += count;
}

void count_move(DurationCounts& counts, const Stages& stages, std::size_t from, std::size_t to,
                double count) {
  const std::size_t lasted = stages.stage_of(from);
  if (lasted > 0) counts.outlasted(stages.state_of(from), lasted - 1) += count;
  if (stages.stage_of(to) == 0) counts.ended(stages.state_of(to), lasted) += count;
}

Durations updated_durations(const Hmm& model, const DurationCounts& counts) {
  Durations next = model.durations();
  for (std::size_t state = 0; state < model.states(); ++state) {
    if (model.stages().absorbing(state)) continue;
    const Choices seen{counts.ended.row(state), counts.outlasted.row(state)};
    if (next.family == DurationFamily::table) {
      fit_table(next.probabilities.row(state), next.minimum, model.stages().durations(state), seen);
    } else {
      fit_count(next, state, seen);
    }
  }
  return next;
}

std::size_t free_duration_parameters(const Hmm& model) {
  const std::size_t most = model.durations().family == DurationFamily::table ? max_stages
                           : model.durations().size.empty()                  ? 1
                                                                             : 2;
  std::size_t count = 0;
  for (std::size_t state = 0; state < model.states(); ++state) {
    if (model.stages().absorbing(state)) continue;
    const std::vector<double>& row = model.stages().durations(state).log_probability;
    count += std::min(most, row.size() - std::ranges::count(row, -infinity<double>) - 1);
  }
  return count;
}

Hmm with_like_durations(const Hmm& plain, const Durations& shape) {
  check_duration_bounds(shape, plain.states());
  const std::size_t spread = shape.maximum - shape.minimum;
  const auto minimum = static_cast<double>(shape.minimum);
  const bool table = shape.family == DurationFamily::table;
  Durations durations{shape.family, shape.minimum, shape.maximum};
  if (table) durations.probabilities = Table<double>(plain.states(), spread + 1);
  if (shape.family == DurationFamily::negative_binomial) durations.size.assign(plain.states(), 1);

  Table<double> switches = plain.transition();
  for (std::size_t state = 0; state < plain.states(); ++state) {
    const auto row = switches.row(state);
    row[state] = 0;
    const double leaving = std::accumulate(row.begin(), row.end(), 0.0);
    if (leaving == 0) row[state] = 1;
    set_proportional(row, row);
    const double count =
        std::max(0.5, std::min((1 / leaving) - minimum, static_cast<double>(spread)));
    if (table) {
      start_table(durations.probabilities.row(state), count);
    } else {
      durations.mean.push_back(minimum + count);
    }
  }
  return Hmm(plain.initial(), std::move(switches), plain.emission(), plain.state_names(),
             plain.covariates())
      .with_durations(std::move(durations));
}

}  // namespace trellis::detail
