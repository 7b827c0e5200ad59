#pragma once

#include <cstddef>
#include <trellis/detail/shuffle.hpp>
#include <trellis/isa.hpp>
#include <trellis/lanes.hpp>
#include <trellis/models/series.hpp>

namespace trellis::detail {

/// What one quick pass finds among the observed values of a column.
struct Survey {
  double low = infinity<double>;
  double high = -infinity<double>;
  bool whole = true;  ///< Reliable only if they lie from 0 to 2^52.

  bool is_finite() const { return low > -infinity<double> && high < infinity<double>; }
};

/// Surveys the first column.
struct SurveyJob {
  using Result = Survey;
  const Series& series;
  bool asks_whole;

  template <Isa isa>
  Survey run() const {
    using N = Lanes<double, isa>;
    const std::size_t filled = series.stride() == 1 ? series.rows() / width_of<N> * width_of<N> : 0;
    return extended<double>(extended<N>({}, 0, filled), filled, series.rows());
  }

 private:
  template <Number N>
  Survey extended(Survey so_far, std::size_t first, std::size_t end) const {
    const auto lower = [](N a, N b) { return min(a, b); };
    const auto higher = [](N a, N b) { return max(a, b); };
    N low = so_far.low;
    N high = so_far.high;
    N fraction = 0;
    for (; first < end; first += width_of<N>) {
      const N x = load<N>(series.row(first).data());
      const auto observed = x == x;  // NOLINT(misc-redundant-expression): false for NaN
      low = min(low, select(observed, x, N(infinity<double>)));
      high = max(high, select(observed, x, N(-infinity<double>)));
      if (asks_whole) fraction += select(observed, abs(x - ((x + 0x1p52) - 0x1p52)), N(0));
    }
    return {fold_to_scalar(low, lower), fold_to_scalar(high, higher),
            so_far.whole && sum_of_lanes(fraction) == 0};
  }
};

}  // namespace trellis::detail
