#include <algorithm>
#include <cmath>
#include <span>
#include <trellis/models/statistics.hpp>
#include <utility>

namespace trellis {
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

void sample_columns(std::vector<ColumnSample>& samples, const Series& part,
                    std::size_t total_rows) {
  constexpr std::size_t most_kept = 5'000;
  const std::size_t spacing = 1 + (total_rows / most_kept);
  samples.resize(part.columns());
  for (std::size_t column = 0; column < samples.size(); ++column) {
    auto [changes, values, largest, previous, next_kept] = std::move(samples[column]);
    const auto observed_before = [&, earlier = previous](std::size_t row) {
      while (row > 0 && is_missing(part(row - 1, column))) --row;
      return row > 0 ? part(row - 1, column) : earlier;
    };
    for (std::size_t row = next_kept; row < part.rows(); row = std::max(row + 1, next_kept)) {
      const double x = part(row, column);
      const double change = is_missing(x) ? 0 : std::abs(x - observed_before(row));
      if (change > 0) {
        changes.push_back(change);
        values.push_back(x);
        next_kept = row + spacing;
      }
    }
    // A missing value loses the comparison.
    for (std::size_t row = 0; row < part.rows(); ++row) {
      largest = max(std::abs(part(row, column)), largest);
    }
    previous = observed_before(part.rows());
    next_kept -= std::min(next_kept, part.rows());
    samples[column] = {std::move(changes), std::move(values), largest, previous, next_kept};
  }
}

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
