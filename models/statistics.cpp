#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <trellis/lanes.hpp>
#include <trellis/models/statistics.hpp>

namespace trellis {
namespace {

/// Below this a weight has too few digits, or soon will, to estimate anything from.
constexpr double negligible_weight = 1e-290;

Moments no_moments(std::size_t columns) {
  return {0, std::vector<double>(columns), Table<double>(columns, columns)};
}

using Register = Lanes<double, Isa::baseline>;

/// Some complete rows, few enough to stay in cache for the two passes that centring needs.
class Block {
 public:
  static constexpr std::size_t capacity = 512;
  static constexpr std::size_t most_states = 4 * width_of<Register>;

  explicit Block(std::size_t columns) : values_(columns, capacity) {
    moments_.fill(no_moments(columns));
  }

  void read(const Series& series, const Table<double>& weights, std::size_t first) {
    std::array<std::size_t, capacity> rows;
    size_ = std::min(capacity, series.rows() - first);
    std::iota(rows.begin(), rows.end(), first);
    for (std::size_t column = 0; column < series.columns(); ++column) {
      const auto gap = [&](std::size_t row) { return is_missing(series(row, column)); };
      size_ = std::remove_if(rows.data(), rows.data() + size_, gap) - rows.data();
    }
    for (std::size_t i = 0; i < size_; ++i) weights_[i] = weights.row(rows[i]).data();
    for (std::size_t column = 0; column < series.columns(); ++column) {
      for (std::size_t i = 0; i < size_; ++i) values_(column, i) = series(rows[i], column);
    }
  }

  /// Adds the rows to the moments of as many states as fill `count` registers.
  template <Number N, std::size_t count>
  void add_to(std::vector<Moments>& totals, std::size_t first_state) {
    for (std::size_t a = 0; a < values_.rows(); ++a) {
      centre<N, count>(first_state, a);
      for (std::size_t b = 0; b <= a; ++b) scatter<N, count>(first_state, a, b);
    }
    for (std::size_t k = 0; k < count * width_of<N>; ++k)
      totals[first_state + k].merge(moments_[k]);
  }

 private:
  using PerState = std::array<double, most_states>;

  /// For each state, the sums over rows i of u = weight * left(i, lane) and of u * right(i, lane).
  template <Number N, std::size_t count, class Left, class Right>
  std::array<PerState, 2> sums(std::size_t first_state, Left left, Right right) const {
    std::array<N, count> first;
    std::array<N, count> second;
    first.fill(0);
    second.fill(0);
    for (std::size_t i = 0; i < size_; ++i) {
      for (std::size_t r = 0; r < count; ++r) {
        const std::size_t lane = r * width_of<N>;
        const N term = load<N>(weights_[i] + first_state + lane) * left(i, lane);
        first[r] += term;
        second[r] += term * right(i, lane);
      }
    }
    std::array<PerState, 2> result;
    for (std::size_t r = 0; r < count; ++r) {
      store(&result[0][r * width_of<N>], first[r]);
      store(&result[1][r * width_of<N>], second[r]);
    }
    return result;
  }

  template <Number N, std::size_t count>
  void centre(std::size_t first_state, std::size_t column) {
    const auto [weight, sum] = sums<N, count>(
        first_state, [](std::size_t, std::size_t) { return N(1); },
        [&](std::size_t i, std::size_t) { return N(values_(column, i)); });
    for (std::size_t k = 0; k < count * width_of<N>; ++k) {
      moments_[k].weight = weight[k];
      moments_[k].mean[column] = weight[k] > 0 ? sum[k] / weight[k] : 0;
    }
  }

  /// On the diagonal it also takes the first pass's rounding error out of the mean.
  template <Number N, std::size_t count>
  void scatter(std::size_t first_state, std::size_t a, std::size_t b) {
    const auto offsets = [&](std::size_t column) {
      PerState mean;
      for (std::size_t k = 0; k < most_states; ++k) mean[k] = moments_[k].mean[column];
      return [mean, values = values_.row(column)](std::size_t i, std::size_t lane) {
        return N(values[i]) - load<N>(&mean[lane]);
      };
    };
    auto [drift, sum] = sums<N, count>(first_state, offsets(a), offsets(b));
    for (std::size_t k = 0; k < count * width_of<N>; ++k) {
      Moments& moments = moments_[k];
      if (a == b && moments.weight > 0) {
        const double error = drift[k] / moments.weight;
        moments.mean[a] += error;
        sum[k] = std::max(0.0, sum[k] - (error * drift[k]));
      }
      moments.scatter(a, b) = moments.scatter(b, a) = sum[k];
    }
  }

  Table<double> values_;  ///< Column by row.
  std::array<const double*, capacity> weights_{};
  std::size_t size_ = 0;
  std::array<Moments, most_states> moments_;
};

}  // namespace

double Moments::mean_square_about(double centre) const {
  return (scatter(0, 0) / weight) + ((mean[0] - centre) * (mean[0] - centre));
}

void Moments::merge(const Moments& other) {
  if (weight == 0) {
    *this = other;
  } else if (other.weight > 0) {
    const double total = weight + other.weight;
    const double share = other.weight / total;
    for (std::size_t a = 0; a < mean.size(); ++a) {
      for (std::size_t b = 0; b < mean.size(); ++b) {
        const double between = (other.mean[a] - mean[a]) * (other.mean[b] - mean[b]);
        scatter(a, b) += other.scatter(a, b) + (weight * share * between);
      }
    }
    // Stepping from the heavier side keeps its digits when the other is far away and light.
    for (std::size_t a = 0; a < mean.size(); ++a) {
      const double gap = other.mean[a] - mean[a];
      mean[a] = share < 0.5 ? mean[a] + (gap * share) : other.mean[a] - (gap * (weight / total));
    }
    weight = total;
  }
}

Moments WeightedSample::moments() const {
  Table<double> column(weights.size(), 1);
  std::ranges::copy(weights, column.entries().begin());
  const std::size_t columns = weights.empty() ? 1 : values.size() / weights.size();
  return weighted_moments(Series(values.data(), weights.size(), columns, columns), column)[0];
}

void WeightedSample::merge(const WeightedSample& other) {
  values.insert(values.end(), other.values.begin(), other.values.end());
  weights.insert(weights.end(), other.weights.begin(), other.weights.end());
}

std::vector<std::size_t> EmissionStatistics::visited() const {
  std::vector<std::size_t> states;
  for (std::size_t state = 0; state < std::max(moments.size(), samples.size()); ++state) {
    if (moments.empty() ? !samples[state].weights.empty()
                        : moments[state].weight > negligible_weight) {
      states.push_back(state);
    }
  }
  return states;
}

void EmissionStatistics::merge(const EmissionStatistics& other) {
  detail::merge_each(moments, other.moments);
  detail::merge_each(samples, other.samples);
  detail::merge_each(parts, other.parts);
  detail::add_counts(counts, other.counts);
}

void detail::add_counts(Table<double>& total, const Table<double>& more) {
  if (total.rows() == 0) {
    total = more;
  } else {
    for (std::size_t i = 0; i < more.entries().size(); ++i) total.entries()[i] += more.entries()[i];
  }
}

std::vector<Moments> weighted_moments(const Series& series, const Table<double>& weights) {
  const std::size_t states = weights.columns();
  std::vector<Moments> totals(states, no_moments(series.columns()));
  Block block(series.columns());
  for (std::size_t first = 0; first < series.rows(); first += Block::capacity) {
    block.read(series, weights, first);
    constexpr std::size_t width = width_of<Register>;
    std::size_t k = 0;
    for (; k + (4 * width) <= states; k += 4 * width) block.add_to<Register, 4>(totals, k);
    for (; k + (2 * width) <= states; k += 2 * width) block.add_to<Register, 2>(totals, k);
    for (; k + width <= states; k += width) block.add_to<Register, 1>(totals, k);
    for (; k < states; ++k) block.add_to<double, 1>(totals, k);
  }
  return totals;
}

std::vector<WeightedSample> weighted_samples(const Series& series, const Table<double>& weights) {
  std::vector<WeightedSample> samples(weights.columns());
  for (std::size_t step = 0; step < series.rows(); ++step) {
    const auto row = series.row(step);
    if (std::ranges::all_of(row, is_missing)) continue;
    for (std::size_t state = 0; state < samples.size(); ++state) {
      if (weights(step, state) <= negligible_weight) continue;
      for (const double value : row) samples[state].values.push_back(value);
      samples[state].weights.push_back(weights(step, state));
    }
  }
  return samples;
}

void sample_columns(std::vector<ColumnSample>& samples, const Series& part,
                    std::size_t total_rows) {
  constexpr std::size_t most_kept = 20'000;
  const std::size_t spacing = 1 + (total_rows / most_kept);
  samples.resize(part.columns());
  for (std::size_t column = 0; column < samples.size(); ++column) {
    auto [changes, values, largest, previous, next_kept] = std::move(samples[column]);
    for (std::size_t row = 0; row < part.rows(); ++row) {
      const double x = part(row, column);
      if (is_missing(x)) continue;
      if (row >= next_kept && std::abs(x - previous) > 0) {
        changes.push_back(std::abs(x - previous));
        values.push_back(x);
        next_kept = row + spacing;
      }
      largest = std::max(largest, std::abs(x));
      previous = x;
    }
    next_kept -= std::min(next_kept, part.rows());
    samples[column] = {std::move(changes), std::move(values), largest, previous, next_kept};
  }
}

namespace {

/// About the standard deviation of the densest cluster, from how narrow an interval holds 2% of the
/// values. Infinity if they differ by rounding alone.
double tightest_spread(std::span<const double> all) {
  std::vector<double> values;
  for (std::size_t i = 0; i < all.size(); i += 1 + (all.size() / 2000)) values.push_back(all[i]);
  std::ranges::sort(values);
  const std::size_t reach = 1 + (values.size() / 50);
  std::vector<double> widths;
  for (std::size_t i = reach; i < values.size(); ++i) {
    const double width = values[i] - values[i - reach];
    if (width > 1e-12 * std::abs(values[i])) widths.push_back(width);
  }
  if (widths.empty()) return infinity<double>;
  const auto narrow = widths.begin() + (std::ssize(widths) / 50);
  std::ranges::nth_element(widths, narrow);
  return 20 * *narrow;
}

}  // namespace

std::vector<double> typical_changes(std::vector<ColumnSample> samples) {
  std::vector<double> medians;
  for (auto& [changes, values, largest, previous, next_kept] : samples) {
    if (changes.empty()) changes.push_back(largest > 0 ? largest : 1);
    const auto middle = changes.begin() + ((std::ssize(changes) - 1) / 2);
    std::ranges::nth_element(changes, middle);
    medians.push_back(std::min(*middle, 100 * tightest_spread(values)));
  }
  return medians;
}

std::vector<double> typical_changes(const Series& series) {
  std::vector<ColumnSample> samples;
  sample_columns(samples, series, series.rows());
  return typical_changes(std::move(samples));
}

}  // namespace trellis
