#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <trellis/models/statistics.hpp>
#include <vector>

namespace trellis {
namespace {

/// A sample of one column is condensed once it is this long, and again whenever it has doubled.
constexpr std::size_t long_sample = 16'384;

struct Point {
  double value;
  double weight;
};

double quantile(std::span<const Point> sorted, double share) {
  double below = 0;
  for (const Point point : sorted) below += point.weight * share;
  for (const Point point : sorted) {
    below -= point.weight;
    if (below <= 0) return point.value;
  }
  return sorted.back().value;
}

/// Adds one or two points with the weight, mean, variance and skew of the run: Gauss's quadrature.
void add_alike(WeightedSample& sample, std::span<const Point> run) {
  const auto add = [&](double value, double weight) {
    sample.values.push_back(value);
    sample.weights.push_back(weight);
  };
  const double first = run.front().value;
  const double width = run.back().value - first;
  double weight = 0;
  for (const Point point : run) weight += point.weight;
  if (width == 0) return add(first, weight);

  const auto moment = [&](double about, auto power) {
    double sum = 0;
    for (const Point point : run) {
      sum += point.weight / weight * power(((point.value - first) / width) - about);
    }
    return sum;
  };
  const double mean = moment(0, [](double x) { return x; });
  const double variance = moment(mean, [](double x) { return x * x; });
  if (variance < 1e-12) return add(first + (width * mean), weight);
  const double middle = moment(mean, [](double x) { return x * x * x; }) / (2 * variance);
  const double far = middle + std::copysign(std::sqrt(variance + (middle * middle)), middle);
  const double near = -variance / far;
  add(first + (width * (mean + near)), weight * (far / (far - near)));
  add(first + (width * (mean + far)), weight * (near / (near - far)));
}

void condense(WeightedSample& sample) {
  if (sample.weights.size() < long_sample || sample.values.size() != sample.weights.size()) return;
  std::vector<Point> points(sample.values.size());
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {sample.values[i], sample.weights[i]};
  std::ranges::sort(points, {}, &Point::value);
  const double median = quantile(points, 0.5);
  const double spread = (quantile(points, 0.6) - quantile(points, 0.4)) * 2;
  sample = {.resolution = sample.resolution};
  for (std::span<const Point> rest = points; !rest.empty();) {
    const double first = rest.front().value;
    const double last = first + (sample.resolution * std::max(spread, std::abs(first - median)));
    const auto end = std::ranges::upper_bound(rest, last, {}, &Point::value);
    add_alike(sample, {rest.begin(), end});
    rest = {end, rest.end()};
  }
}

}  // namespace

Moments WeightedSample::moments() const {
  Table<double> column(weights.size(), 1);
  std::ranges::copy(weights, column.entries().begin());
  const std::size_t columns = weights.empty() ? 1 : values.size() / weights.size();
  return weighted_moments(Series(values.data(), weights.size(), columns, columns), column)[0];
}

void WeightedSample::merge(const WeightedSample& other) {
  const auto before = std::bit_width(weights.size());
  resolution = other.resolution;
  values.insert(values.end(), other.values.begin(), other.values.end());
  weights.insert(weights.end(), other.weights.begin(), other.weights.end());
  if (std::bit_width(weights.size()) > before) condense(*this);
}

std::vector<WeightedSample> weighted_samples(const Series& series, const Table<double>& weights,
                                             double resolution) {
  std::vector<WeightedSample> samples(weights.columns(), {.resolution = resolution});
  for (std::size_t step = 0; step < series.rows(); ++step) {
    const auto row = series.row(step);
    if (std::ranges::all_of(row, is_missing)) continue;
    for (std::size_t state = 0; state < samples.size(); ++state) {
      if (weights(step, state) <= detail::negligible_weight) continue;
      for (const double value : row) samples[state].values.push_back(value);
      samples[state].weights.push_back(weights(step, state));
    }
  }
  for (WeightedSample& sample : samples) condense(sample);
  return samples;
}

}  // namespace trellis
