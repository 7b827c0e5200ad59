#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <trellis/detail/shuffle.hpp>
#include <trellis/isa.hpp>
#include <trellis/lanes.hpp>
#include <trellis/models/statistics.hpp>
#include <vector>

// The vector code behind the statistics of a fit, as jobs that the library compiles.
namespace trellis::detail {

inline Moments no_moments(std::size_t columns) {
  return {0, std::vector<double>(columns), Table<double>(columns, columns)};
}

/// Some rows of a series and their weights, with steps in lanes. They are few enough to stay in
/// the cache for the two passes that centring needs. A row with a gap gets no weight.
template <Number N>
class MomentBlock {
  static constexpr std::size_t width = width_of<N>;

 public:
  static constexpr std::size_t capacity = 512;
  static constexpr std::size_t most_states = width;

  MomentBlock(const Series& series, const Table<double>& weights)
      : series_(series), weights_(weights), moments_(no_moments(series.columns())) {
    values_.resize(series.columns() * stride);
  }

  /// Adds the rows from `first` on to the moments of each state.
  [[gnu::flatten]] void add_to(std::vector<Moments>& totals, std::size_t first) {
    read_values(first);
    for (std::size_t state = 0; state < totals.size(); state += most_states) {
      const std::size_t count = std::min(most_states, totals.size() - state);
      read_weights(first, state, count);
      for (std::size_t k = 0; k < count; ++k) {
        for (std::size_t a = 0; a < series_.columns(); ++a) {
          centre(&shares_[k * stride], a);
          for (std::size_t b = 0; b <= a; ++b) scatter(&shares_[k * stride], a, b);
        }
        totals[state + k].merge(moments_);
      }
    }
  }

 private:
  static constexpr std::size_t stride = (capacity / width) + 2;

  /// A register's worth of rows, `spacing` numbers apart. Past the end, the last is repeated.
  std::array<const double*, width> rows_at(const double* start, std::size_t spacing,
                                           std::size_t row) const {
    std::array<const double*, width> rows;
    const std::size_t last = series_.rows() - 1;
    if (row + width <= last) [[likely]] {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < width; ++lane)
        rows[lane] = start + ((row + lane) * spacing);
    } else {
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < width; ++lane) {
        rows[lane] = start + (std::min(row + lane, last) * spacing);
      }
    }
    return rows;
  }

  void read_values(std::size_t first) {
    const std::size_t rows = std::min(capacity, series_.rows() - first);
    size_ = 2 * ((rows + (2 * width) - 1) / (2 * width));
    const double* const start = series_.row(0).data();
    const std::size_t columns = series_.columns();
    N* const values = values_.data();
    for (std::size_t i = 0; i < size_; ++i) {
      const std::size_t row = first + (i * width);
      auto complete = lane_numbers<N>() < static_cast<double>(rows) - static_cast<int>(i * width);
      const auto take = [&](std::size_t column, N x) {
        const auto observed = x == x;  // NOLINT(misc-redundant-expression): false for NaN
        complete = complete && observed;
        values[(column * stride) + i] = select(observed, x, N(0));
      };
      if (series_.stride() == 1 && row + width <= series_.rows()) {
        take(0, load<N>(start + row));
      } else {
        read_columns<N>(rows_at(start, series_.stride(), row), columns, take);
      }
      counted_[i] = select(complete, N(1), N(0));
    }
  }

  void read_weights(std::size_t first, std::size_t state, std::size_t count) {
    const double* const start = &weights_(0, state);
    const std::size_t spacing = weights_.columns();
    for (std::size_t i = 0; i < size_; ++i) {
      const N counted = counted_[i];
      read_columns<N>(
          rows_at(start, spacing, first + (i * width)), count,
          [&](std::size_t k, N weight) { shares_[(k * stride) + i] = weight * counted; });
    }
  }

  /// The sums over the rows of `left(i)` and of `left(i) * right(i)`.
  template <class Left, class Right>
  std::array<double, 2> sums(Left left, Right right) const {
    std::array<N, 4> found{0, 0, 0, 0};
    for (std::size_t i = 0; i < size_; i += 2) {
      const N even = left(i);
      const N odd = left(i + 1);
      found = {found[0] + even, found[1] + odd, multiply_add(even, right(i), found[2]),
               multiply_add(odd, right(i + 1), found[3])};
    }
    return {sum_of_lanes(found[0] + found[1]), sum_of_lanes(found[2] + found[3])};
  }

  void centre(const N* shares, std::size_t column) {
    const N* const x = &values_[column * stride];
    const auto [weight, sum] =
        sums([=](std::size_t i) { return shares[i]; }, [=](std::size_t i) { return x[i]; });
    moments_.weight = weight;
    moments_.mean[column] = weight > 0 ? sum / weight : 0;
  }

  /// On the diagonal it also takes the first pass's rounding error out of the mean.
  void scatter(const N* shares, std::size_t a, std::size_t b) {
    const auto offsets = [&](std::size_t column) {
      return [x = &values_[column * stride], mean = N(moments_.mean[column])](std::size_t i) {
        return x[i] - mean;
      };
    };
    auto [drift, sum] =
        sums([=, left = offsets(a)](std::size_t i) { return shares[i] * left(i); }, offsets(b));
    if (a == b && moments_.weight > 0) {
      const double error = drift / moments_.weight;
      moments_.mean[a] += error;
      sum = std::max(0.0, sum - (error * drift));
    }
    moments_.scatter(a, b) = moments_.scatter(b, a) = sum;
  }

  const Series& series_;
  const Table<double>& weights_;
  Moments moments_;
  std::size_t size_ = 0;   ///< In registers: an even number.
  std::vector<N> values_;  ///< Column by row.
  std::array<N, stride> counted_;
  std::array<N, most_states * stride> shares_;  ///< State by row.
};

struct MomentsJob {
  using Result = std::vector<Moments>;
  const Series& series;
  const Table<double>& weights;

  template <Isa isa>
  Result run() const {
    Result totals(weights.columns(), no_moments(series.columns()));
    MomentBlock<Lanes<double, isa>> block(series, weights);
    for (std::size_t first = 0; first < series.rows(); first += block.capacity) {
      block.add_to(totals, first);
    }
    return totals;
  }
};

/// Adds each step's row of weights to the row of `sums` that its observation names.
struct SymbolSumsJob {
  using Result = void;
  const Series& series;
  const Table<double>& weights;
  Table<double>& sums;

  template <Isa isa>
  void run() const {
    using N = Lanes<double, isa>;
    using Pair = Lanes<double, Isa::baseline>;
    const std::size_t states = weights.columns();
    const Series symbols = series;
    const double* row = weights.entries().data();
    double* const table = sums.entries().data();
    for (std::size_t step = 0; step < symbols.rows(); ++step, row += states) {
      if (is_missing(symbols(step))) continue;
      double* const sum = table + (static_cast<int>(symbols(step)) * states);
      std::size_t k = 0;
      for (; k + width_of<N> <= states; k += width_of<N>) {
        store(sum + k, load<N>(sum + k) + load<N>(row + k));
      }
      for (; k + 2 <= states; k += 2) store(sum + k, load<Pair>(sum + k) + load<Pair>(row + k));
      if (k < states) sum[k] += row[k];
    }
  }
};

}  // namespace trellis::detail
