#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <trellis/models/hmm.hpp>
#include <vector>

namespace trellis {

/// Conjugate priors, alike for every state. What is left empty is set from the data, weakly.
struct GibbsPrior {
  /// Dirichlet concentrations of each probability that is not zero in the starting model.
  double initial = 1;
  double transition = 1;
  double sticky = 0;  ///< Added to the concentration of staying.
  double symbol = 1;

  /// A Poisson rate is gamma with this shape and mean.
  double rate_shape = 1;
  std::optional<double> rate_mean;

  /// A Gaussian variance is inverse gamma, as if `variance_weight` observations had shown
  /// `variance`. Given the variance, the mean is normal, as if `mean_weight` had shown `mean`.
  std::optional<double> mean;
  double mean_weight = 0.01;
  std::optional<double> variance;
  double variance_weight = 2;
};

struct GibbsOptions {
  std::size_t draws = 1000;
  std::size_t burn_in = 200;
  std::size_t thinning = 1;  ///< Sweeps for each draw that is kept.
  GibbsPrior prior;
  std::uint64_t seed = default_seed;
  /// Called with the sweeps made and wanted. Return false to stop with the draws so far.
  std::function<bool(std::size_t, std::size_t)> progress;
};

/// Draws models from the posterior, for a categorical, Poisson or Gaussian emission. Zeros in
/// `start` stay zero. States may swap their labels from one draw to another.
std::vector<Hmm> gibbs_sample(const Hmm& start, const Sequences& data,
                              const GibbsOptions& options = {});

}  // namespace trellis
