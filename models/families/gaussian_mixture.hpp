#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <trellis/models/emission.hpp>
#include <trellis/models/families/support.hpp>
#include <vector>

namespace trellis {

struct GaussianMixtureParameters {
  Table<double> weights;  ///< State by component.
  /// A Gaussian or MultivariateGaussian with a "state" for each entry of `weights`, row after row.
  Emission components;
};

class GaussianMixture : public detail::Parametrised<GaussianMixtureParameters> {
 public:
  static constexpr std::string_view name = "gaussian_mixture";

  GaussianMixture(Table<double> weights, Emission components);

  static GaussianMixture placeholder(std::size_t states, const Series& series,
                                     const FamilyChoice& choice);

  std::size_t states() const { return parameters_.weights.rows(); }
  std::size_t columns() const { return parameters_.components.columns(); }
  const std::vector<std::string>& warnings() const { return warnings_; }

  double log_density(std::size_t state, std::span<const double> row) const {
    return detail::one_log_density(*this, state, row);
  }
  void fill(const DensityRequest& request) const;

  void sample(std::size_t state, Random& random, std::span<double> row) const;
  double expected_value(std::size_t state, std::span<const double> row, std::size_t column) const;
  double cdf(std::size_t state, std::span<const double> row, std::size_t column, Tail tail) const;

  /// The component is hidden as the state is, so an update has a closed form.
  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const;
  GaussianMixture fitted(const EmissionStatistics& statistics, UpdateRules& rules) const;
  /// Splits each state's weight among its components, in order of the first column.
  GaussianMixture started(const Series& series, const Table<double>& weights,
                          UpdateRules& rules) const;
  std::size_t free_parameters(const UpdateRules& rules) const {
    return (states() * (size() - 1) * rules.updated({"weights"})) +
           parameters_.components.free_parameters(rules);
  }

 private:
  std::size_t size() const { return parameters_.weights.columns(); }

  template <class Visit>
  void for_each_step(const Series& series, std::span<const std::size_t> steps, std::size_t state,
                     Visit visit) const;
  EmissionStatistics summarise(const Series& series, const Table<double>& shares) const;

  Table<double> log_weights_;
  std::vector<std::string> warnings_;
};

}  // namespace trellis
