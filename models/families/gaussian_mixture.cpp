#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/gaussian_mixture.hpp>
#include <trellis/models/families/multivariate_gaussian.hpp>
#include <trellis/models/family_choice.hpp>

namespace trellis {
namespace {

std::vector<std::size_t> observed_steps(const Series& series) {
  std::vector<std::size_t> steps;
  for (std::size_t step = 0; step < series.rows(); ++step) {
    if (!std::ranges::all_of(series.row(step), is_missing)) steps.push_back(step);
  }
  return steps;
}

}  // namespace

GaussianMixture::GaussianMixture(Table<double> weights, Emission components)
    : Parametrised({std::move(weights), std::move(components)}) {
  const Emission& inner = parameters_.components;
  detail::check_state_count(states());
  if (inner.name() != Gaussian::name && inner.name() != MultivariateGaussian::name) {
    throw InvalidInput("the components are {}; they must be {} or {}", inner.name(), Gaussian::name,
                       MultivariateGaussian::name);
  }
  if (inner.states() != states() * size()) {
    throw InvalidInput("there are {} components, but weights is {} by {}", inner.states(), states(),
                       size());
  }
  for (std::size_t state = 0; state < states(); ++state) {
    detail::check_probabilities(parameters_.weights.row(state),
                                fmt::format("weights row {}", state), warnings_);
  }
  log_weights_ = parameters_.weights;
  for (double& entry : log_weights_.entries()) entry = std::log(entry);
}

GaussianMixture GaussianMixture::placeholder(std::size_t states, const Series& series,
                                             const FamilyChoice& choice) {
  const std::size_t count = choice.components;
  if (count == 0 || count > max_states / states) {
    throw InvalidInput("a mixture of {} components was asked for; with {} states it takes 1 to {}",
                       count, states, max_states / states);
  }
  return {Table<double>(states, count, 1 / static_cast<double>(count)),
          detail::placeholder({.covariance = choice.covariance}, states * count, series)};
}

/// Calls visit(index, joint, total): the log of each component's weighted density, and of their
/// sum.
template <class Visit>
void GaussianMixture::for_each_step(const Series& series, std::span<const std::size_t> steps,
                                    std::size_t state, Visit visit) const {
  constexpr std::size_t chunk = 128;
  boost::container::small_vector<double, 8 * chunk> buffer(std::min(chunk, steps.size()) * size());
  for (std::size_t done = 0; done < steps.size(); done += chunk) {
    const auto some = steps.subspan(done, std::min(chunk, steps.size() - done));
    parameters_.components.fill({series, some, state * size(), size(), {buffer.data(), size(), 1}});
    for (std::size_t i = 0; i < some.size(); ++i) {
      const std::span<double> joint(&buffer[i * size()], size());
      for (std::size_t c = 0; c < size(); ++c) joint[c] += log_weights_(state, c);
      visit(done + i, joint, detail::log_sum(size(), [&](std::size_t c) { return joint[c]; }));
    }
  }
}

void GaussianMixture::fill(const DensityRequest& request) const {
  const std::size_t width = columns();
  for (std::size_t k = 0; k < request.states; ++k) {
    for_each_step(request.series, request.steps, request.first_state + k,
                  [&](std::size_t index, std::span<const double> /*joint*/, double total) {
                    const auto row = request.series.row(request.steps[index]).first(width);
                    request.block(index, k) = std::ranges::all_of(row, is_missing) ? 0 : total;
                  });
  }
}

void GaussianMixture::sample(std::size_t state, Random& random, std::span<double> row) const {
  const std::size_t component = draw_index(random, parameters_.weights.row(state));
  parameters_.components.sample((state * size()) + component, random, row);
}

double GaussianMixture::expected_value(std::size_t state, std::span<const double> row,
                                       std::size_t column) const {
  return detail::weighted_sum(parameters_.weights.row(state), [&](std::size_t c) {
    return parameters_.components.expected_value((state * size()) + c, row, column);
  });
}

double GaussianMixture::cdf(std::size_t state, std::span<const double> row, std::size_t column,
                            Tail tail) const {
  return detail::weighted_sum(parameters_.weights.row(state), [&](std::size_t c) {
    return parameters_.components.cdf((state * size()) + c, row, column, tail);
  });
}

EmissionStatistics GaussianMixture::summarise(const Series& series,
                                              const Table<double>& shares) const {
  EmissionStatistics result{.counts = Table<double>(states(), size()),
                            .parts = {parameters_.components.statistics(series, shares)}};
  std::ranges::transform(result.parts[0].moments, result.counts.entries().begin(),
                         &Moments::weight);
  return result;
}

EmissionStatistics GaussianMixture::statistics(const Series& series,
                                               const Table<double>& weights) const {
  const std::vector<std::size_t> steps = observed_steps(series);
  Table<double> shares(series.rows(), states() * size());
  for (std::size_t state = 0; state < states(); ++state) {
    for_each_step(series, steps, state,
                  [&](std::size_t index, std::span<const double> joint, double total) {
                    if (total == -infinity<double>) return;
                    for (std::size_t c = 0; c < size(); ++c) {
                      shares(steps[index], (state * size()) + c) =
                          weights(steps[index], state) * std::exp(joint[c] - total);
                    }
                  });
  }
  return summarise(series, shares);
}

GaussianMixture GaussianMixture::fitted(const EmissionStatistics& statistics,
                                        UpdateRules& rules) const {
  Table<double> weights = parameters_.weights;
  for (std::size_t state = 0; state < states() && rules.updates("weights"); ++state) {
    detail::set_proportional(weights.row(state), statistics.counts.row(state));
  }
  UpdateRules inner = rules;
  inner.collapsed.clear();
  Emission components = parameters_.components.fitted(statistics.parts[0], inner);
  for (const std::size_t component : inner.collapsed) rules.collapsed.insert(component / size());
  return {std::move(weights), std::move(components)};
}

GaussianMixture GaussianMixture::started(const Series& series, const Table<double>& weights,
                                         UpdateRules& rules) const {
  std::vector<std::size_t> steps = observed_steps(series);
  std::ranges::sort(steps, {}, [&](std::size_t step) {
    return std::pair(is_missing(series(step)) ? infinity<double> : series(step), step);
  });
  // Every component gets a little of every step, so that none starts empty or collapsed.
  constexpr double blur = 0.05;
  const auto count = static_cast<double>(size());
  Table<double> shares(series.rows(), states() * size());
  for (std::size_t state = 0; state < states(); ++state) {
    double total = 0;
    for (const std::size_t step : steps) total += weights(step, state);
    double passed = 0;
    for (std::size_t i = 0; i < steps.size() && total > 0; ++i) {
      const double weight = weights(steps[i], state);
      const auto row = shares.row(steps[i]).subspan(state * size(), size());
      std::ranges::fill(row, weight * blur / count);
      row[std::min(static_cast<std::size_t>(passed / total * count), size() - 1)] +=
          weight * (1 - blur);
      passed += weight;
    }
  }
  return fitted(summarise(series, shares), rules);
}

}  // namespace trellis
