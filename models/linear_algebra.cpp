#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <trellis/models/linear_algebra.hpp>

namespace trellis::detail {
namespace {

using Matrix = Eigen::MatrixXd;

Matrix to_matrix(const Table<double>& square) {
  const auto size = static_cast<Eigen::Index>(square.rows());
  return Matrix::Map(square.entries().data(), size, size).transpose();
}

Table<double> to_table(const Matrix& square) {
  Table<double> table(square.rows(), square.cols());
  Matrix::Map(table.entries().data(), square.rows(), square.cols()) = square.transpose();
  return table;
}

}  // namespace

std::optional<Table<double>> cholesky(const Table<double>& matrix) {
  const Eigen::LLT<Matrix> factor(to_matrix(matrix));
  if (factor.info() != Eigen::Success) return std::nullopt;
  return to_table(factor.matrixL());
}

Table<double> inverse_of_lower(const Table<double>& lower) {
  const Matrix matrix = to_matrix(lower);
  Matrix inverse = Matrix::Identity(matrix.rows(), matrix.cols());
  matrix.triangularView<Eigen::Lower>().solveInPlace(inverse);
  return to_table(inverse);
}

Spectrum::Spectrum(const Table<double>& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(to_matrix(symmetric));
  values.assign(solver.eigenvalues().begin(), solver.eigenvalues().end());
  vectors = to_table(solver.eigenvectors().transpose());
}

Table<double> Spectrum::matrix() const {
  Table<double> sum(values.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t a = 0; a < values.size(); ++a) {
      for (std::size_t b = 0; b < values.size(); ++b) {
        sum(a, b) += values[i] * (vectors(i, a) * vectors(i, b));
      }
    }
  }
  return sum;
}

std::vector<double> Spectrum::solve(std::span<const double> right, double cutoff) const {
  const double least = cutoff * std::max(-values.front(), values.back());
  std::vector<double> solution(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i]) <= least) continue;
    const auto direction = vectors.row(i);
    const double along = std::inner_product(right.begin(), right.end(), direction.begin(), 0.0);
    for (std::size_t a = 0; a < solution.size(); ++a) {
      solution[a] += direction[a] * along / std::abs(values[i]);
    }
  }
  return solution;
}

}  // namespace trellis::detail
