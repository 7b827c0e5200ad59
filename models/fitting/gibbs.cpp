#include <algorithm>
#include <cmath>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/poisson.hpp>
#include <trellis/models/fitting/expectation.hpp>
#include <trellis/models/gibbs.hpp>
#include <trellis/semirings/sampling.hpp>

namespace trellis {
namespace {

constexpr std::size_t max_sweeps = 100'000'000;

/// Each row is Dirichlet with `counts` plus `concentration`, and keeps the zeros of `pattern`.
Table<double> draw_rows(Table<double> counts, double concentration, std::span<const double> pattern,
                        Random& random) {
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    double& count = counts.entries()[index];
    count = pattern[index] > 0 ? count + concentration : 0;
  }
  for (std::size_t row = 0; row < counts.rows(); ++row) {
    std::ranges::copy(draw_dirichlet(random, counts.row(row)), counts.row(row).begin());
  }
  return counts;
}

Poisson draw_rates(const std::vector<Moments>& moments, const GibbsPrior& prior, Random& random) {
  std::vector<double> rate;
  rate.reserve(moments.size());
  for (const Moments& seen : moments) {
    rate.push_back(draw_gamma(random, prior.rate_shape + (seen.weight * seen.mean[0])) /
                   ((prior.rate_shape / *prior.rate_mean) + seen.weight));
  }
  return Poisson(std::move(rate));
}

Gaussian draw_gaussians(const std::vector<Moments>& moments, const GibbsPrior& prior,
                        Random& random) {
  std::vector<double> mean;
  std::vector<double> sd;
  for (const Moments& seen : moments) {
    Moments all{prior.mean_weight, {*prior.mean}, {1, 1, prior.variance_weight * *prior.variance}};
    all.merge(seen);
    const double chi_square = 2 * draw_gamma(random, (prior.variance_weight + seen.weight) / 2);
    sd.push_back(std::sqrt(all.scatter(0, 0)) / std::sqrt(std::max(chi_square, 1e-300)));
    mean.push_back(all.mean[0] + (sd.back() / std::sqrt(all.weight) * draw_normal(random)));
  }
  return {std::move(mean), std::move(sd)};
}

Emission draw_emission(const Emission& start, const EmissionStatistics& seen,
                       const GibbsPrior& prior, Random& random) {
  if (const auto* categorical = start.as<Categorical>()) {
    const auto& [pattern, symbols, unknown] = categorical->parameters();
    return Categorical(draw_rows(seen.counts, prior.symbol, pattern.entries(), random), symbols,
                       unknown);
  }
  if (start.as<Poisson>() != nullptr) return draw_rates(seen.moments, prior, random);
  return draw_gaussians(seen.moments, prior, random);
}

Hmm draw_model(const Hmm& start, Statistics seen, const GibbsPrior& prior, Random& random) {
  for (std::size_t state = 0; state < start.states(); ++state) {
    seen.transitions(state, state) += prior.sticky;
  }
  const Table<double> initial = draw_rows(seen.initial, prior.initial, start.initial(), random);
  return Hmm{{initial.entries().begin(), initial.entries().end()},
             draw_rows(seen.transitions, prior.transition, start.transition().entries(), random),
             draw_emission(start.emission(), seen.emission, prior, random),
             start.state_names()}
      .with_column_names(start.column_names());
}

GibbsPrior completed(GibbsPrior prior, const Series& series) {
  const double mean = weighted_moments(series, Table<double>(series.rows(), 1, 1))[0].mean[0];
  prior.mean = prior.mean.value_or(mean);
  prior.rate_mean = prior.rate_mean.value_or(mean > 0 ? mean : 1);
  prior.variance = prior.variance.value_or(std::pow(typical_changes(series)[0], 2));
  for (const double value :
       {prior.initial, prior.transition, prior.symbol, prior.rate_shape, *prior.rate_mean,
        prior.mean_weight, *prior.variance, prior.variance_weight}) {
    if (!std::isfinite(value) || value <= 0) {
      throw InvalidInput("the prior holds {}; all but its mean and stickiness must be positive",
                         value);
    }
  }
  if (!std::isfinite(*prior.mean + prior.sticky) || prior.sticky < 0) {
    throw InvalidInput("the prior's mean and stickiness must be finite, and the latter 0 or more");
  }
  return prior;
}

void check(const Hmm& start, const GibbsOptions& options) {
  const std::string_view name = start.emission().name();
  if (name != Categorical::name && name != Poisson::name && name != Gaussian::name) {
    throw InvalidInput("the Gibbs sampler takes categorical, poisson or gaussian emissions, not {}",
                       name);
  }
  if (start.has_covariates() || start.has_durations()) {
    throw InvalidInput("the Gibbs sampler has no conjugate prior for {}",
                       start.has_durations() ? "durations" : "transition covariates");
  }
  if (options.thinning == 0 || options.burn_in > max_sweeps ||
      options.draws > max_sweeps / options.thinning) {
    throw InvalidInput("thinning must be at least 1, and the sweeps at most {}", max_sweeps);
  }
}

}  // namespace

std::vector<Hmm> gibbs_sample(const Hmm& start, const Sequences& data,
                              const GibbsOptions& options) {
  check(start, options);
  TrainingData(start, data).statistics(start);  // Refuses bad or impossible data.
  const GibbsPrior prior = completed(options.prior, data.series());
  const std::size_t sweeps = options.burn_in + (options.draws * options.thinning);

  Random random(options.seed);
  std::vector<State> states(data.series().rows());
  std::vector<Hmm> draws;
  Hmm model = start;
  for (std::size_t sweep = 1; sweep <= sweeps; ++sweep) {
    std::size_t first = 0;
    for (const std::size_t length : data.lengths()) {
      const HmmChain chain = model.unchecked_chain(data.series().some_rows(first, length));
      const Table<State> path = sample_paths(chain, 1, random());
      std::ranges::copy(path.entries(), &states[first]);
      first += length;
    }
    model = draw_model(start, detail::count_along(model, data, states), prior, random);
    if (sweep > options.burn_in && (sweep - options.burn_in) % options.thinning == 0) {
      draws.push_back(model);
    }
    if (options.progress && !options.progress(sweep, sweeps)) break;
  }
  return draws;
}

}  // namespace trellis
