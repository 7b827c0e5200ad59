#pragma once

#include <cstddef>
#include <trellis/isa.hpp>
#include <trellis/models/densities.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/models/random.hpp>
#include <trellis/models/special.hpp>
#include <trellis/models/statistics.hpp>
#include <utility>

namespace trellis::detail {

/// The base of a built-in family. The members of `Parameters` are the keys of its model file and
/// the arguments of its constructor, in order.
template <class P>
class Parametrised {
 public:
  using Parameters = P;

  const Parameters& parameters() const { return parameters_; }

 protected:
  explicit Parametrised(Parameters parameters) : parameters_(std::move(parameters)) {}

  Parameters parameters_;
};

template <Number N>
struct WithLog {
  N x;
  N log_x;
};

/// The largest legal count in the first column, or 0.
inline double largest_count(const Series& series) {
  double largest = 0;
  for (std::size_t row = 0; row < series.rows(); ++row) {
    if (count_fault(series(row)).empty()) largest = max(largest, series(row));
  }
  return largest;
}

}  // namespace trellis::detail
