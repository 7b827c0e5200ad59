#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <trellis/errors.hpp>
#include <trellis/models/random.hpp>

namespace trellis {

double draw_uniform(Random& random) {
  return (static_cast<double>(random() >> 12) + 0.5) * 0x1p-52;
}

double draw_normal(Random& random) { return boost::random::normal_distribution<>()(random); }

double draw_gamma(Random& random, double shape) {
  return boost::random::gamma_distribution<>(shape)(random);
}

double draw_poisson(Random& random, double rate) {
  if (rate == 0) return 0;
  if (rate > 0x1p52) throw InvalidInput("a rate of {} is too large to draw counts from", rate);
  return static_cast<double>(boost::random::poisson_distribution<std::int64_t>(rate)(random));
}

double draw_binomial(Random& random, double trials, double probability) {
  const boost::random::binomial_distribution<std::int64_t> binomial(
      static_cast<std::int64_t>(trials), probability);
  return static_cast<double>(binomial(random));
}

std::size_t draw_index(Random& random, std::span<const double> weights) {
  double left = draw_uniform(random) * std::accumulate(weights.begin(), weights.end(), 0.0);
  std::size_t chosen = 0;
  for (std::size_t index = 0; index < weights.size() && left >= 0; ++index) {
    if (weights[index] > 0) chosen = index;
    left -= weights[index];
  }
  return chosen;
}

std::vector<double> draw_dirichlet(Random& random, std::span<const double> concentrations) {
  // In logs, because gamma draws with a small shape underflow.
  std::vector<double> draws(concentrations.size(), -std::numeric_limits<double>::infinity());
  for (std::size_t index = 0; index < draws.size(); ++index) {
    if (const double shape = concentrations[index]; shape > 0) {
      draws[index] = std::log(draw_gamma(random, shape + 1));
      draws[index] += std::log(draw_uniform(random)) / shape;
    }
  }
  const double peak = std::ranges::max(draws);
  for (double& draw : draws) draw = std::exp(draw - peak);
  const double total = std::accumulate(draws.begin(), draws.end(), 0.0);
  for (double& draw : draws) draw /= total;
  return draws;
}

}  // namespace trellis
