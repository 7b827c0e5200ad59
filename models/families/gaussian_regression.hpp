#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <trellis/models/families/gaussian.hpp>
#include <vector>

namespace trellis {

struct GaussianRegressionParameters {
  std::vector<double> intercept;
  Table<double> slopes;  ///< State by covariate.
  std::vector<double> sd;
};

/// A row is the response and then its covariates. Only the response may be missing.
class GaussianRegression : public detail::Parametrised<GaussianRegressionParameters> {
 public:
  static constexpr std::string_view name = "gaussian_regression";

  GaussianRegression(std::vector<double> intercept, Table<double> slopes, std::vector<double> sd);

  static GaussianRegression placeholder(std::size_t states, const Series& series,
                                        const FamilyChoice& choice);

  std::size_t states() const { return parameters_.intercept.size(); }
  std::size_t covariates() const { return parameters_.slopes.columns(); }
  std::size_t columns() const { return 1 + covariates(); }

  double expected_value(std::size_t state, std::span<const double> row,
                        std::size_t /*column*/ = 0) const {
    double sum = parameters_.intercept[state];
    for (std::size_t i = 0; i < covariates(); ++i) sum += parameters_.slopes(state, i) * row[1 + i];
    return sum;
  }
  double log_density(std::size_t state, std::span<const double> row) const {
    return is_missing(row[0]) ? 0 : noise_.log_density(state, row[0] - expected_value(state, row));
  }
  void sample(std::size_t state, Random& random, std::span<double> row) const {
    row[0] = expected_value(state, row) + noise_.sample(state, random);
  }
  double cdf(std::size_t state, std::span<const double> row, std::size_t /*column*/,
             Tail tail) const {
    return noise_.cdf(state, row[0] - expected_value(state, row), tail);
  }

  /// Of the residuals and the covariates. Those of the response would cancel in a close fit.
  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const;
  /// A slope that the data cannot tell, as of a constant covariate, keeps its value.
  GaussianRegression fitted(const EmissionStatistics& statistics, UpdateRules& rules) const;
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() *
           (rules.updated({"intercept", "sd"}) + (covariates() * rules.updated({"slopes"})));
  }

 private:
  Gaussian noise_;
};

}  // namespace trellis
