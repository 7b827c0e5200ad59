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

/// The least-squares slopes of the first column on the rest. The covariates are standardised, so
/// that their units do not matter.
std::vector<double> regress(const Table<double>& products, std::span<const double> mean) {
  const std::size_t count = products.rows() - 1;
  std::vector<double> scaling(count);
  std::vector<double> right(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double spread = std::sqrt(products(1 + i, 1 + i));
    scaling[i] = spread > 1e-14 * std::abs(mean[1 + i]) ? 1 / spread : 0;
    right[i] = scaling[i] * products(1 + i, 0);
  }
  Table<double> correlation(count, count);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < count; ++b) {
      correlation(a, b) = scaling[a] * products(1 + a, 1 + b) * scaling[b];
    }
  }
  std::vector<double> slopes = detail::Spectrum(correlation).solve(right, 1e-14);
  for (std::size_t i = 0; i < count; ++i) slopes[i] *= scaling[i];
  return slopes;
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

EmissionStatistics GaussianRegression::statistics(const Series& series,
                                                  const Table<double>& weights) const {
  EmissionStatistics result;
  Table<double> rows(series.rows(), columns());
  Table<double> weight(series.rows(), 1);
  for (std::size_t state = 0; state < states(); ++state) {
    for (std::size_t step = 0; step < series.rows(); ++step) {
      std::ranges::copy(series.row(step), rows.row(step).begin());
      rows(step, 0) -= expected_value(state, series.row(step));
      weight(step, 0) = weights(step, state);
    }
    result.moments.push_back(weighted_moments(rows, weight)[0]);
  }
  return result;
}

GaussianRegression GaussianRegression::fitted(const EmissionStatistics& statistics,
                                              UpdateRules& rules) const {
  auto [intercept, slopes, sd] = parameters_;
  for (const std::size_t state : statistics.visited()) {
    const Moments& moments = statistics.moments[state];
    const auto point = rules.updates("intercept") ? moments.mean : std::vector<double>(columns());
    const Table<double> products = products_about(moments, point);
    const auto change =
        rules.updates("slopes") ? regress(products, moments.mean) : std::vector<double>();
    intercept[state] += point[0];
    double variance = products(0, 0);
    for (std::size_t i = 0; i < change.size(); ++i) {
      slopes(state, i) += change[i];
      intercept[state] -= change[i] * point[1 + i];
      variance -= change[i] * products(1 + i, 0);
    }
    if (rules.updates("sd")) {
      sd[state] = rules.held(state, std::sqrt(std::max(variance, 0.0)), rules.floor());
    }
  }
  return {std::move(intercept), std::move(slopes), std::move(sd)};
}

}  // namespace trellis
