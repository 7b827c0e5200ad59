#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <span>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <vector>

namespace trellis {

struct MultivariateGaussianParameters {
  Table<double> mean;                     ///< State by column.
  std::vector<Table<double>> covariance;  ///< For each state, whatever the structure.
  Covariance structure;                   ///< What fitting preserves.
};

/// A partly missing row has the density of the columns that were observed.
class MultivariateGaussian : public detail::Parametrised<MultivariateGaussianParameters> {
 public:
  static constexpr std::string_view name = "multivariate_gaussian";

  MultivariateGaussian(Table<double> mean, std::vector<Table<double>> covariance,
                       Covariance structure = Covariance::full);

  static MultivariateGaussian placeholder(std::size_t states, const Series& series,
                                          const FamilyChoice& choice);

  std::size_t states() const { return parameters_.mean.rows(); }
  std::size_t columns() const { return parameters_.mean.columns(); }

  double log_density(std::size_t state, std::span<const double> row) const;
  void fill(const DensityRequest& request) const;

  void sample(std::size_t state, Random& random, std::span<double> row) const;
  double expected_value(std::size_t state, std::span<const double> /*row*/,
                        std::size_t column) const {
    return parameters_.mean(state, column);
  }
  double cdf(std::size_t state, std::span<const double> row, std::size_t column, Tail tail) const;

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const;
  MultivariateGaussian fitted(const EmissionStatistics& statistics, UpdateRules& rules) const;
  std::size_t free_parameters(const UpdateRules& rules) const;

  struct Densities;

 private:
  /// Makes the observed part of x - mean standard normal. It is zero for a missing column.
  struct Whitening {
    Table<double> lower;
    double peak;  ///< The log-density at the mean.
  };
  class Marginals;

  Whitening whitening(std::size_t state, std::span<const double> row) const;

  template <Number N>
  N log_density_of(const Whitening& whitening, std::span<const N> offsets) const {
    const bool diagonal = parameters_.structure == Covariance::diagonal;
    N square = 0;
    for (std::size_t a = 0; a < offsets.size(); ++a) {
      N z = 0;
      for (std::size_t b = diagonal ? a : 0; b <= a; ++b) {
        z = multiply_add(N(whitening.lower(a, b)), offsets[b], z);
      }
      square = multiply_add(z, z, square);
    }
    // Overflow can leave NaN, which fails the comparison too.
    return select(square < infinity<N>, whitening.peak - (0.5 * square), N(-infinity<N>));
  }

  std::vector<Table<double>> roots_;  ///< The Cholesky factors.
  std::vector<Whitening> whitenings_;
};

/// Fills a request as if every row were complete, with steps in lanes.
struct MultivariateGaussian::Densities {
  using Result = void;
  const MultivariateGaussian& family;
  const DensityRequest& request;

  template <Isa isa>
  void run() const {
    using N = NumberOn<double, isa>;
    constexpr std::size_t width = width_of<N>;
    const std::size_t columns = family.columns();
    boost::container::small_vector<double, 32 * width> values(columns * width);
    boost::container::small_vector<N, 32, std::allocator<N>> offsets(columns, N(0));
    for (std::size_t index = 0; index < request.steps.size(); index += width) {
      const std::size_t count = std::min(width, request.steps.size() - index);
      for (std::size_t lane = 0; lane < count; ++lane) {
        const auto row = request.series.row(request.steps[index + lane]);
        for (std::size_t c = 0; c < columns; ++c) values[(c * width) + lane] = row[c];
      }
      for (std::size_t k = 0; k < request.states; ++k) {
        const std::size_t state = request.first_state + k;
        for (std::size_t c = 0; c < columns; ++c) {
          offsets[c] = load<N>(&values[c * width]) - family.parameters_.mean(state, c);
        }
        detail::store_steps(
            request.block, index, k, count,
            family.log_density_of<N>(family.whitenings_[state], {offsets.data(), columns}));
      }
    }
  }
};

}  // namespace trellis
