#pragma once

#include <optional>
#include <span>
#include <trellis/table.hpp>
#include <vector>

/// The little that the families need, so that only one file compiles Eigen.
namespace trellis::detail {

/// The lower triangular L with L L' = matrix, unless the matrix is not positive definite.
std::optional<Table<double>> cholesky(const Table<double>& matrix);

Table<double> inverse_of_lower(const Table<double>& lower);

/// A symmetric matrix as the sum of values[i] times the outer product of row i of `vectors`.
struct Spectrum {
  std::vector<double> values;  ///< Ascending.
  Table<double> vectors;

  explicit Spectrum(const Table<double>& symmetric);

  Table<double> matrix() const;

  /// Divides `right` by the size of each value, leaving out directions where that is below
  /// `cutoff` times the largest.
  std::vector<double> solve(std::span<const double> right, double cutoff) const;
};

}  // namespace trellis::detail
