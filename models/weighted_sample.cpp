#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <trellis/models/statistics.hpp>
#include <vector>

namespace trellis {
namespace {

/// A sample of one column is condensed once it is this long, and again whenever it has doubled.
constexpr std::size_t long_sample = 16'384;

constexpr std::size_t parts = 20;

/// No run is heavier than this share, so that a small, tight cluster keeps its shape too.
constexpr double heaviest_run = 1.0 / 1024;

struct Point {
  double value;
  double weight;
};

/// The values that split the weight into equal parts, with the least and the greatest.
std::vector<double> quantiles(std::span<const Point> sorted, double part) {
  std::vector<double> found;
  double below = 0;
  for (const Point point : sorted) {
    below += point.weight;
    while (found.size() < parts && below >= part * static_cast<double>(found.size())) {
      found.push_back(point.value);
    }
  }
  found.push_back(sorted.back().value);
  return found;
}

/// How far from `x` it takes to cover a fifth of the weight. Any density that fits the sample, or
/// one of its clusters, is smooth on that scale near `x`.
double reach(std::span<const double> marks, double x) {
  double least = infinity<double>;
  for (std::size_t low = 0, high = parts / 5; high < marks.size(); ++low, ++high) {
    const double middle = std::midpoint(marks[low], marks[high]);
    least = std::min(least, std::max(2 * (marks[high] - marks[low]), std::abs(x - middle)));
  }
  return least;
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
  const double total = std::reduce(sample.weights.begin(), sample.weights.end());
  const std::vector<double> marks = quantiles(points, total / parts);
  sample = {.resolution = sample.resolution};
  for (std::span<const Point> rest = points; !rest.empty();) {
    const double first = rest.front().value;
    const double last = first + (sample.resolution * reach(marks, first));
    double room = heaviest_run * total;
    const auto end = std::ranges::find_if(rest, [&](Point point) {
      room -= point.weight;
      return point.value > (room < 0 ? first : last);
    });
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
