#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <trellis/models/series.hpp>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// The weighted mean and scatter of some rows. They are kept centred, so an offset is harmless.
struct Moments {
  double weight = 0;
  std::vector<double> mean;
  Table<double> scatter;  ///< The weighted sum of (x - mean)(x - mean)'.

  /// The mean of (x - centre)^2 in the first column.
  double mean_square_about(double centre) const;

  void merge(const Moments& other);
};

/// Observations and their positive weights, for estimates that have no shorter summary.
/// A long sample of one column is condensed: equal values are pooled, and so are near ones if it
/// has a `resolution`.
struct WeightedSample {
  std::vector<double> values;  ///< Row after row.
  std::vector<double> weights;
  /// Values within this share of the sample's spread, or of their distance from its middle, may be
  /// replaced by two with the same first three moments. Smooth sums change by its fourth power.
  double resolution = 0;

  Moments moments() const;
  void merge(const WeightedSample& other);
};

/// What a family needs to know of the data to update itself. It is plain numbers, and those of
/// separate sequences merge. A family fills the members that it needs.
struct EmissionStatistics {
  std::vector<Moments> moments;           ///< For each state.
  std::vector<WeightedSample> samples;    ///< For each state.
  Table<double> counts;                   ///< State by category.
  std::vector<EmissionStatistics> parts;  ///< Of the families that this one is made of.

  /// The states whose moments or sample have weight. The others keep their parameters.
  std::vector<std::size_t> visited() const;

  void merge(const EmissionStatistics& other);
};

/// For each state, of the complete rows of `series`. `weights` is step by state.
std::vector<Moments> weighted_moments(const Series& series, const Table<double>& weights);

/// The same, of the std::array that `features` computes from the first column.
template <std::invocable<double> Features>
std::vector<Moments> weighted_moments(const Series& series, const Table<double>& weights,
                                      Features features) {
  Table<double> table(series.rows(), std::invoke_result_t<Features, double>{}.size());
  for (std::size_t row = 0; row < series.rows(); ++row) {
    std::ranges::copy(features(series(row)), table.row(row).begin());
  }
  return weighted_moments(table, weights);
}

/// For each state, the rows that are not wholly missing.
std::vector<WeightedSample> weighted_samples(const Series& series, const Table<double>& weights,
                                             double resolution = 0);

/// For each column, the median size of a change from one observation to the next, which outliers
/// do not inflate. Distant states that switch often would, so it is at most 100 times the spread of
/// the tightest cluster of values.
std::vector<double> typical_changes(const Series& series);

/// What a fit needs to know of the scale of one column.
struct ColumnSample {
  std::vector<double> changes;  ///< At most 5,000 of their sizes, spread evenly.
  std::vector<double> values;   ///< The observations that those changes led to.
  double largest = 0;           ///< The largest size of an observation.
  double previous = missing;
  std::size_t next_kept = 0;  ///< The first row of the next part whose change may be kept.
};

/// Adds the next part of a series that has `total_rows` in all, and so may come in parts.
void sample_columns(std::vector<ColumnSample>& samples, const Series& part, std::size_t total_rows);
std::vector<double> typical_changes(std::vector<ColumnSample> samples);

/// The rules of one update of an emission, and its report.
struct UpdateRules {
  std::set<std::string, std::less<>> frozen;  ///< Keys of the model file.
  double pseudocount = 0;                     ///< Added to the count of every symbol.
  double relative_floor = 1e-4;
  std::vector<double> scales;       ///< `typical_changes` of the training data.
  std::set<std::size_t> collapsed;  ///< The states that were held at a floor.

  bool updates(std::string_view key) const { return !frozen.contains(key); }

  /// How many of the keys are not frozen.
  std::size_t updated(std::initializer_list<std::string_view> keys) const {
    return std::ranges::count_if(keys, [&](std::string_view key) { return updates(key); });
  }

  /// The least spread allowed, in the units of a column.
  double floor(std::size_t column = 0) const { return relative_floor * scales.at(column); }

  /// The least spread allowed as a share of `level`, for a positive first column.
  double floor_relative_to(double level) const { return std::min(relative_floor, floor() / level); }

  /// Returns `spread`, or reports the state as collapsed and returns `least`.
  double held(std::size_t state, double spread, double least) {
    if (spread > least) return spread;
    collapsed.insert(state);
    return least;
  }
};

namespace detail {

/// Below this a weight has too few digits, or soon will, to estimate anything from.
inline constexpr double negligible_weight = 1e-290;

/// The resolution at which a sample's log-likelihood keeps about eleven digits.
inline constexpr double fine_resolution = 1.0 / 128;

template <class Statistic>
void merge_each(std::vector<Statistic>& totals, const std::vector<Statistic>& more) {
  totals.resize(std::max(totals.size(), more.size()));
  for (std::size_t index = 0; index < more.size(); ++index) totals[index].merge(more[index]);
}

/// Adds entry by entry. An empty table stands for zeros.
void add_counts(Table<double>& total, const Table<double>& more);

}  // namespace detail
}  // namespace trellis
