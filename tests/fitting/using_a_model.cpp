#include <array>
#include <numeric>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/poisson.hpp>
#include <trellis/models/forecast.hpp>
#include <trellis/models/gibbs.hpp>
#include <trellis/semirings/queries.hpp>

#include "support.hpp"

using namespace trellis;
using namespace trellis::test;

namespace {

const Table<double> sticky{{0.9, 0.1}, {0.3, 0.7}};

std::vector<double> long_run(std::vector<double> initial, const Table<double>& transition) {
  const Poisson any(std::vector<double>(initial.size(), 1));
  return stationary_distribution(Hmm(std::move(initial), transition, any));
}

/// A state's observations: the log of their marginal likelihood, and a posterior mean.
struct Evidence {
  double log_likelihood;
  double mean;
};

Evidence beta_evidence(double first, double second, double prior_first, double prior_second) {
  const auto log_beta = [](double a, double b) {
    return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  };
  const double a = first + prior_first;
  const double b = second + prior_second;
  return {log_beta(a, b) - log_beta(prior_first, prior_second), a / (a + b)};
}

/// Sums over every path from state 0, with the parameters integrated out, and compares the
/// posterior means of state 0's chance of staying and of its emission with the sampler's.
template <class Weigh, class Read>
void check_gibbs(const Emission& emission, const std::vector<double>& data, GibbsPrior prior,
                 Weigh evidence_of, Read read, std::size_t thinning = 1) {
  prior.sticky = 1.5;
  std::array<double, 3> sums{};
  for (std::size_t path = 0; path < (1U << data.size()); path += 2) {
    Table<double> moves(2, 2);
    std::array<std::vector<double>, 2> seen;
    for (std::size_t t = 0; t < data.size(); ++t) {
      if (!is_missing(data[t])) seen[(path >> t) & 1].push_back(data[t]);
      if (t > 0) ++moves((path >> (t - 1)) & 1, (path >> t) & 1);
    }
    const Evidence staying = beta_evidence(moves(0, 0), moves(0, 1), 2.5, 1);
    const Evidence emitted = evidence_of(seen[0]);
    const double weight = std::exp(staying.log_likelihood + emitted.log_likelihood +
                                   evidence_of(seen[1]).log_likelihood +
                                   beta_evidence(moves(1, 1), moves(1, 0), 2.5, 1).log_likelihood);
    sums = {sums[0] + weight, sums[1] + (weight * staying.mean), sums[2] + (weight * emitted.mean)};
  }
  const auto draws = gibbs_sample(Hmm({1, 0}, sticky, emission), data,
                                  {.draws = 40'000, .thinning = thinning, .prior = prior});
  std::array<double, 2> means{};
  for (const Hmm& draw : draws) {
    means = {means[0] + (draw.transition()(0, 0) / 40'000),
             means[1] + (read(draw.emission()) / 40'000)};
  }
  check_near(means, {sums[1] / sums[0], sums[2] / sums[0]}, 0.01);
  CHECK(draws.back().initial()[1] == 0);
}

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

TEST_CASE("the stationary distribution is right for awkward chains too", "[forecast]") {
  check_near(long_run({1, 0}, sticky), {0.75, 0.25}, 1e-15);
  check_near(long_run({1, 0}, {{0, 1}, {1, 0}}), {0.5, 0.5}, 1e-15);
  check_near(long_run({1, 0}, {{1, 1e-200}, {3e-200, 1}}), {0.75, 0.25}, 1e-15);
  check_near(long_run({1, 0}, {{0.9, 0.1}, {0, 1}}), {0, 1}, 1e-15);
  check_near(long_run({0.2, 0.8, 0, 0},
                      {{1, 0, 0, 0}, {0.1, 0.6, 0, 0.3}, {0, 0, 0.9, 0.1}, {0, 0, 0.3, 0.7}}),
             {0.4, 0, 0.45, 0.15}, 1e-15);
}

TEST_CASE("a seed fixes a simulation", "[simulate]") {
  const Hmm model({0, 1}, sticky, Poisson({1, 20}));
  const Simulation run = simulated(model, 20'000);
  CHECK(run.observations == simulated(model, 20'000).observations);
  CHECK(run.observations != simulated(model, 20'000, 8).observations);
  CHECK(run.states[0] == 1);
  CHECK_THAT(std::accumulate(run.states.begin(), run.states.end(), 0.0) / 20'000, near(0.25, 0.02));
  Random random;
  CHECK_THROWS_WITH(simulate(model, 0, random), says("0 steps"));
  CHECK_THROWS_WITH(simulate(model, 1, random, {1.0}), says("the model has none"));
}

TEST_CASE("predictive densities are the likelihood's increments", "[forecast]") {
  // After the outlier, the first state is far below the smallest double, and then it returns.
  const Hmm model({0.6, 0.4}, {{0.9, 0.1}, {0, 1}}, Gaussian({0, 10}, {1, 1}));
  const std::vector<double> data{0.5, missing, 150, 1, -200, 4};
  std::vector<double> wanted;
  for (std::size_t steps = 1; steps <= data.size(); ++steps) {
    wanted.push_back(log_likelihood(model.chain(std::span(data).first(steps))) - sum_of(wanted));
  }
  check_near(predictive_log_densities(model, data), wanted, 1e-11);
}

TEST_CASE("forecasts start from the filter and tend to the long run", "[forecast]") {
  const Hmm model({1, 0}, sticky, Gaussian({0, 100}, {1, 2}));
  const auto ahead = forecast(model, {0.0}, 100, {.level = 0.9});
  check_near(ahead[0].state_probabilities, {0.9, 0.1}, 1e-15);
  check_near(ahead[1].state_probabilities, {0.84, 0.16}, 1e-15);
  check_near(ahead[99].state_probabilities, {0.75, 0.25}, 1e-12);
  const ColumnForecast& next = ahead[0].columns[0];
  check_near(std::array{next.mean, next.upper}, {10, 100}, 1e-12);
  CHECK_THAT(0.9 * std::erfc(-next.lower / std::sqrt(2)) / 2, near(0.05, 1e-12));

  const ColumnForecast count =
      forecast(Hmm({1, 0}, sticky, Poisson({4, 4})), {3.0}, 1)[0].columns[0];
  check_near(std::array{count.lower, count.median, count.upper}, {1, 4, 8}, 0);
  const Hmm coin({1, 0}, sticky, Categorical({{0.5, 0.5}, {1, 0}}));
  check_near(forecast(coin, {0.0}, 1)[0].columns[0].symbol_probabilities, {0.55, 0.45}, 1e-15);
  CHECK_THROWS_WITH(forecast(model, {0.0}, 1, {.level = 95}), says("level is 95"));
}

TEST_CASE("residuals keep both tails, and counts take the middle of their jump", "[residuals]") {
  const Hmm normal({1, 0}, sticky, Gaussian({1, 1}, {2, 2}));
  const Table<double> found = pseudo_residuals(normal, std::vector{61.0, -59.0, 1e7, missing});
  check_near(found.entries().first(3), {30, -30, 37.5}, 1e-3);
  CHECK(is_missing(found(3, 0)));
  const double zero = pseudo_residuals(Hmm({1, 0}, sticky, Poisson({1, 1})), std::vector{0})(0, 0);
  CHECK_THAT(std::erfc(-zero / std::sqrt(2)) / 2, near(std::exp(-1) / 2, 1e-12));
}

TEST_CASE("the Gibbs sampler agrees with the exact posterior", "[gibbs]") {
  using Values = std::vector<double>;
  SECTION("categorical") {
    check_gibbs(
        Categorical({{0.5, 0.5}, {0.5, 0.5}}), {1, 1, missing, 0, 0, 1}, {.symbol = 0.5},
        [](const Values& x) {
          return beta_evidence(sum_of(x), static_cast<double>(x.size()) - sum_of(x), 0.5, 0.5);
        },
        [](const Emission& drawn) {
          return drawn.as<Categorical>()->parameters().probabilities(0, 1);
        });
  }
  SECTION("Poisson") {
    check_gibbs(
        Poisson({1, 5}), {0, 1, 7, missing, 5, 1}, {.rate_shape = 2, .rate_mean = 4},
        [](const Values& x) -> Evidence {
          const double shape = 2 + sum_of(x);
          const double rate = 0.5 + static_cast<double>(x.size());
          return {std::lgamma(shape) - (shape * std::log(rate)), shape / rate};
        },
        [](const Emission& drawn) { return drawn.as<Poisson>()->parameters().rate[0]; });
  }
  SECTION("Gaussian") {
    check_gibbs(
        Gaussian({0, 3}, {1, 1}), {-1, 0.2, 3.1, 2.5, missing, 0.4},
        {.mean = 1, .mean_weight = 0.5, .variance = 0.8, .variance_weight = 6},
        [](const Values& x) -> Evidence {
          const double weight = 0.5 + static_cast<double>(x.size());
          const double mean = (0.5 + sum_of(x)) / weight;
          const double shape = 3 + (static_cast<double>(x.size()) / 2);
          const double squares = std::inner_product(x.begin(), x.end(), x.begin(), 0.5);
          const double rate = (4.8 + squares - (weight * mean * mean)) / 2;
          return {std::lgamma(shape) - (shape * std::log(rate)) - (std::log(weight) / 2),
                  (rate / (shape - 1)) + mean};
        },
        [](const Emission& drawn) {
          const auto& parameters = drawn.as<Gaussian>()->parameters();
          return std::pow(parameters.sd[0], 2) + parameters.mean[0];
        },
        16);  // Without thinning, the Monte Carlo error alone exceeds the tolerance.
  }
}
