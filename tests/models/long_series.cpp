// What only long series reach: tables of weights, blocks of moments and condensed samples.
#include <cmath>
#include <random>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/gaussian_regression.hpp>
#include <trellis/models/families/logistic.hpp>
#include <trellis/models/families/student_t.hpp>
#include <trellis/models/hmm.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/chains.hpp"

namespace trellis::test {
namespace {

Table<double> random_rows(std::size_t rows, std::size_t columns, std::mt19937_64& random) {
  Table<double> table(rows, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    double sum = 0;
    for (double& entry : table.row(row)) sum += entry = 1 + static_cast<double>(random() % 50);
    for (double& entry : table.row(row)) entry /= sum;
  }
  return table;
}

/// The chain's factors one by one, with none of its shortcuts.
struct OneByOne {
  const HmmChain& chain;
  const Categorical& family;

  std::size_t length() const { return chain.length(); }
  std::size_t states(std::size_t step) const { return chain.states(step); }
  double initial(std::size_t state) const { return chain.initial(state); }
  double unary(std::size_t step, std::size_t state) const {
    const double x = chain.series()(step);
    return is_missing(x) ? 0 : family.log_density(state, x);
  }
  double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return chain.pairwise(step, from, to);
  }
};

}  // namespace

TEST_CASE("symbols are looked up alike for any number of states and symbols") {
  const std::size_t states = GENERATE(2, 3, 8, 11);
  const std::size_t symbols = GENERATE(2, 5, 16, 17);
  const std::size_t steps = GENERATE(75, 4001);
  CAPTURE(states, symbols, steps);
  std::mt19937_64 random(states * symbols);
  const Categorical family(random_rows(states, symbols, random));
  const Hmm model(std::vector(states, 1 / static_cast<double>(states)),
                  random_rows(states, states, random), family);
  std::vector<double> data(steps);
  for (double& x : data) x = random() % 20 == 0 ? missing : static_cast<double>(random() % symbols);
  const auto chain = model.chain(data);
  const OneByOne plain{chain, family};
  CHECK(near(log_likelihood(chain), log_likelihood(plain)));
  CHECK(near(viterbi(chain).log_probability, viterbi(plain).log_probability));
  CHECK(all_near(posterior(chain).entries(), posterior(plain).entries()));
  for (const double wrong : {-1.0, 0.5, static_cast<double>(symbols), infinity<double>}) {
    data[steps / 2] = wrong;
    CHECK_THROWS_AS(model.chain(data), InvalidInput);
  }
}

TEST_CASE("moments leave out the rows with a gap") {
  const std::size_t states = GENERATE(1, 3, 9);
  const std::size_t columns = GENERATE(1, 2);
  const std::size_t steps = GENERATE(5, 1037);
  std::mt19937_64 random(steps);
  const Table<double> weights = random_rows(steps, states, random);
  Table<double> data(steps, columns);
  for (double& x : data.entries()) x = 1e6 + static_cast<double>(random() % 100);
  for (std::size_t step = 1; step < steps; step += 7) data(step, columns - 1) = missing;
  const std::vector<Moments> found = weighted_moments(data, weights);
  for (std::size_t state = 0; state < states; ++state) {
    const auto sum = [&](auto term) {
      long double total = 0;
      for (std::size_t step = 0; step < steps; ++step) {
        if (step % 7 != 1) total += weights(step, state) * term(data.row(step));
      }
      return static_cast<double>(total);
    };
    const double weight = sum([](auto) { return 1; });
    const double first = sum([](auto row) { return row.front() - 1e6; }) / weight;
    const double last = sum([](auto row) { return row.back() - 1e6; }) / weight;
    CHECK(near(found[state].weight, weight));
    CHECK(near(found[state].mean[0] - 1e6, first));
    CHECK(near(found[state].scatter(0, columns - 1), sum([&](auto row) {
                 return (row.front() - 1e6 - first) * (row.back() - 1e6 - last);
               })));
  }
}

TEST_CASE("a long sample stays small and keeps its likelihood") {
  std::mt19937_64 random(1);
  std::cauchy_distribution<> draw(100, 3);
  const StudentT family({101}, {2}, {GENERATE(1.0, 30.0)});
  const double far_share = GENERATE(0, 0.45, 0.7);
  std::bernoulli_distribution is_far(far_share);
  CAPTURE(far_share);
  const auto log_likelihood_of = [&](const WeightedSample& sample) {
    long double sum = 0;
    for (std::size_t i = 0; i < sample.values.size(); ++i) {
      sum += sample.weights[i] * family.log_density(0, sample.values[i]);
    }
    return static_cast<double>(sum);
  };
  WeightedSample all;
  double wanted = 0;
  for (int part = 0; part < 300; ++part) {
    WeightedSample more{.resolution = detail::fine_resolution};
    for (int i = 0; i < 1000; ++i) {
      more.values.push_back(draw(random) + (is_far(random) ? 1e4 : 0));
      more.weights.push_back(std::exp(-static_cast<double>(random() % 30)));
    }
    wanted += log_likelihood_of(more);
    all.merge(more);
  }
  CHECK(all.values.size() < 20'000);
  CHECK(near(log_likelihood_of(all), wanted, 1e-11));
}

TEST_CASE("a value at which rounding would choose the state is refused") {
  const auto model = [](const Emission& emission) {
    return Hmm({0.5, 0.5}, {{0.9, 0.1}, {0.1, 0.9}}, emission);
  };
  const std::vector<double> filled{1, 2, GENERATE(1e20, -9.97e36), 1};
  CHECK_THROWS_WITH(model(Gaussian({0, 3}, {1, 1})).chain(filled), says("give it as missing"));
  CHECK_THROWS_WITH(model(Logistic({0, 3}, {1, 1})).chain(filled), says("step 2"));
  CHECK(posterior(model(Gaussian({0, 3}, {1, 2})).chain(filled))(2, 1) == 1);
  CHECK(near(posterior(model(Gaussian({3, 3}, {1, 1})).chain(filled))(2, 1), 0.5));
  CHECK(posterior(model(Gaussian({0, 3}, {1, 1})).chain({1, 2, 1e9, 1}))(2, 1) == 1);
}

TEST_CASE("a large response that its own covariates explain is no fill value") {
  const Hmm model({0.5, 0.5}, {{0.9, 0.1}, {0.1, 0.9}},
                  GaussianRegression({0, 0}, {{1}, {1 + 1e-8}}, {1, 1}));
  const Table<double> data{{1, 1}, {1e9 + 10, 1e9}};
  CHECK(near(posterior(model.chain(data))(1, 1), 1));
}

}  // namespace trellis::test
