#include <algorithm>
#include <cmath>
#include <trellis/models/families/gaussian_regression.hpp>
#include <trellis/models/linear_algebra.hpp>

namespace trellis {
namespace {

/// The mean products of the row's differences from a point that the line must pass through.
Table<double> products_about(const Moments& moments, std::span<const double> point) {
  Table<double> products = moments.scatter;
  for (std::size_t a = 0; a < point.size(); ++a) {
    for (std::size_t b = 0; b < point.size(); ++b) {
      products(a, b) = (products(a, b) / moments.weight) +
                       ((moments.mean[a] - point[a]) * (moments.mean[b] - point[b]));
    }
  }
  return products;
}

/// The mean product of the residual with one column.
double with_residual(const Table<double>& products, std::span<const double> slopes,
                     std::size_t column) {
  double sum = products(column, 0);
  for (std::size_t i = 0; i < slopes.size(); ++i) sum -= slopes[i] * products(column, 1 + i);
  return sum;
}

/// Least squares, on standardised covariates so that their units do not matter.
void improve_slopes(std::span<double> slopes, const Table<double>& products,
                    std::span<const double> mean) {
  std::vector<double> scaling(slopes.size());
  std::vector<double> right(slopes.size());
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const double spread = std::sqrt(products(1 + i, 1 + i));
    scaling[i] = spread > 1e-14 * std::abs(mean[1 + i]) ? 1 / spread : 0;
    right[i] = scaling[i] * with_residual(products, slopes, 1 + i);
  }
  Table<double> correlation(slopes.size(), slopes.size());
  for (std::size_t a = 0; a < slopes.size(); ++a) {
    for (std::size_t b = 0; b < slopes.size(); ++b) {
      correlation(a, b) = scaling[a] * products(1 + a, 1 + b) * scaling[b];
    }
  }
  const std::vector<double> change = detail::Spectrum(correlation).solve(right, 1e-13);
  for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i] += scaling[i] * change[i];
}

}  // namespace

GaussianRegression::GaussianRegression(std::vector<double> intercept, Table<double> slopes,
                                       std::vector<double> sd)
    : Parametrised({std::move(intercept), std::move(slopes), std::move(sd)}),
      noise_(std::vector<double>(states()), parameters_.sd) {
  detail::check_parameter("intercept", parameters_.intercept, states(), detail::Domain::real);
  detail::check_parameter("slopes", parameters_.slopes, states(), detail::Domain::real);
}

GaussianRegression GaussianRegression::placeholder(std::size_t states, const Series& series,
                                                   const FamilyChoice& /*choice*/) {
  if (series.columns() < 2) {
    throw InvalidInput("the {} family needs a column for the response and at least one covariate",
                       name);
  }
  return {std::vector<double>(states), Table<double>(states, series.columns() - 1),
          std::vector<double>(states, 1)};
}

GaussianRegression GaussianRegression::fitted(const EmissionStatistics& statistics,
                                              UpdateRules& rules) const {
  auto [intercept, all_slopes, sd] = parameters_;
  for (const std::size_t state : statistics.visited()) {
    const Moments& moments = statistics.moments[state];
    const std::span<double> slopes = all_slopes.row(state);
    std::vector<double> point(columns());
    point[0] = intercept[state];
    if (rules.updates("intercept")) point = moments.mean;

    const Table<double> products = products_about(moments, point);
    if (rules.updates("slopes")) improve_slopes(slopes, products, moments.mean);
    intercept[state] = point[0];
    double variance = with_residual(products, slopes, 0);
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      intercept[state] -= slopes[i] * point[1 + i];
      variance -= slopes[i] * with_residual(products, slopes, 1 + i);
    }
    if (rules.updates("sd")) {
      sd[state] = rules.held(state, std::sqrt(std::max(variance, 0.0)), rules.floor());
    }
  }
  return {std::move(intercept), std::move(all_slopes), std::move(sd)};
}

}  // namespace trellis
