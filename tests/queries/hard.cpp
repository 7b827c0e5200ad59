// Inputs on which the textbook recursions go wrong, each with an answer known in closed form.
#include <numbers>
#include <numeric>
#include <random>
#include <trellis/array_chain.hpp>
#include <trellis/function_chain.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/chains.hpp"
#include "support/oracle.hpp"

namespace trellis::test {
namespace {

constexpr double never = -infinity<double>;

double figure(std::string_view name, const auto& chain) {
  return std::get<double>(named_total(name, chain));
}

}  // namespace

TEMPLATE_TEST_CASE("a million independent steps lose no digits", "", double, float) {
  constexpr std::size_t steps = 1'000'000;
  const std::array<TestType, 3> weights{-1.25, -2.1F, -3.7F};
  const auto unary = [&](std::size_t step, std::size_t state) {
    return weights.at((step + state) % 3);
  };
  double sum = 0;
  for (const double weight : weights) sum += std::exp(weight);
  double nats = 0;
  for (const double weight : weights) nats -= std::exp(weight) / sum * (weight - std::log(sum));
  const double tolerance = 100 * std::numeric_limits<TestType>::epsilon();
  const auto check = [&](const auto& chain) {
    CHECK(near(log_likelihood(chain), steps * std::log(sum), tolerance));
    CHECK(near(entropy(chain), steps * nats, tolerance));
    CHECK(near(viterbi(chain).log_probability, steps * -1.25, tolerance));
    const auto moves = expected_counts(chain).transitions;
    CHECK(near(std::reduce(moves.entries().begin(), moves.entries().end()), steps - 1,
               1e3 * tolerance));
  };
  check(FunctionChain(steps, 3, unary, [](std::size_t, std::size_t) { return 0; }));
  check(FunctionChain(steps, 3, unary, [](std::size_t, std::size_t, std::size_t) { return 0; }));
}

TEST_CASE("a state far behind still counts when it is the only one left") {
  // Two states that never mix. The first loses 1 a step, and then the second becomes impossible.
  const std::size_t steps = GENERATE(800, 20'000);
  const FunctionChain chain(
      steps, 2,
      [&](std::size_t step, std::size_t state) {
        return state == 0 ? -1 : (step + 1 < steps ? 0 : never);
      },
      [](std::size_t from, std::size_t to) { return from == to ? 0 : never; });
  const double score = -static_cast<double>(steps);
  CHECK(near(log_likelihood(chain), score));
  CHECK(near(figure("log_sum_exp", chain), score));
  CHECK(near(figure("expectation", chain), 0));
  CHECK(near(entropy(chain), 0));
  CHECK(near(posterior(chain)(steps / 2, 0), 1));
  CHECK(near(expected_counts(chain).transitions(0, 0), -score - 1));
  CHECK(viterbi(chain) == Path{std::vector<State>(steps, 0), score});
}

TEST_CASE("a first step that underflows is not lost") {
  const Table<double> unary{{-1000, 0}, {0, 0}};
  const Table<double> pairwise(2, 2, std::log(0.5));
  const std::vector<double> start{0, never};
  const ArrayChain chain(unary, pairwise, start);
  CHECK(near(log_likelihood(chain), -1000));
  CHECK(near(entropy(chain), std::numbers::ln2));
  CHECK(std::get<std::string>(named_total("sum_product", chain)) == "5.07595889755e-435");
}

TEST_CASE("an outlier that weighs on all feasible states alike changes no posterior") {
  // State 2 cannot be reached by step 2, so it does not matter how well it fits there.
  const auto [outlier, unreachable] =
      GENERATE(std::pair(-0.5 * 1e7 * 1e7, 0.0), std::pair(-1e60, -2e60));
  const Table<double> calm{
      {0, never, never}, {-0.3, never, never}, {0, 0, never}, {-2.2, -0.4, 0.7}, {0.1, -0.6, -0.2}};
  Table<double> wild = calm;
  wild(2, 0) = wild(2, 1) = outlier;
  wild(2, 2) = unreachable;
  const Table<double> pairwise{{-0.3, -1.4, never}, {never, -0.1, -2.3}, {never, never, 0}};
  const ArrayChain chain(wild, pairwise);
  const Oracle oracle{ArrayChain(calm, pairwise)};
  CHECK(near(log_likelihood(chain), outlier + oracle.log_likelihood));
  CHECK(near(entropy(chain), oracle.entropy()));
  CHECK(all_near(posterior(chain).entries(), posterior(ArrayChain(calm, pairwise)).entries()));
  CHECK(all_near(expected_counts(chain).transitions.entries(),
                 expected_counts(ArrayChain(calm, pairwise)).transitions.entries()));
  const auto lazy = n_best(chain, 100);
  const auto eager = std::get<std::vector<Path>>(named_total("k_best", chain, {.k = 100}));
  REQUIRE(lazy.size() == oracle.paths.size());
  for (std::size_t i = 0; i < lazy.size(); ++i) {
    CHECK(lazy[i].states == oracle.paths[i].states);
    CHECK(eager.at(i).states == oracle.paths[i].states);
    CHECK(near(lazy[i].posterior_probability, oracle.paths[i].posterior_probability));
  }
}

TEMPLATE_TEST_CASE("weights at the edges of a number's range are never lost", "", double, float) {
  // Each factor is near a bound of the sweep on ordinary numbers, or near underflow or overflow.
  const double unit = std::numeric_limits<TestType>::max_exponent * std::numbers::ln2 / 32;
  const std::array<double, 16> sizes{0,   0,    0,   0,   0.9,   -1.9, 3.9, -4,
                                     9.5, -9.5, -11, -20, -31.5, -33,  31,  never};
  std::mt19937 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::array<TestType, 14> weights{};
    const auto share = 1 + (random() % 3);
    for (auto& weight : weights)
      weight = random() % share == 0 ? unit * sizes.at(random() % 16) : 0;
    const std::span all(weights);
    const ArrayChain<TestType> chain(2, all.subspan(0, 6), all.subspan(6, 4), all.subspan(10, 2),
                                     all.subspan(12));
    const Oracle oracle(chain);
    const double tolerance = 100 * unit * std::numeric_limits<TestType>::epsilon();
    CAPTURE(weights);
    REQUIRE(near(log_likelihood(chain), oracle.log_likelihood, tolerance));
    if constexpr (std::same_as<TestType, double>)
      REQUIRE(near(figure("log_sum_exp", chain), oracle.log_likelihood, tolerance));
    if (!oracle.paths.empty()) REQUIRE(near(entropy(chain), oracle.entropy(), tolerance));
    const auto found = posteriors(chain, Counts::pooled);
    REQUIRE(near(found.probabilities(1, 0),
                 oracle.mean([](const Path& path) { return path.states[1] == 0; }), tolerance));
    const auto falls = [](const Path& path) {
      return (path.states[0] > path.states[1]) + (path.states[1] > path.states[2]);
    };
    REQUIRE(near(found.counts[0].transitions(1, 0), oracle.mean(falls), tolerance));
  }
}

TEST_CASE("the k-best semiring frees the paths of a long chain without recursion") {
  const kit::RandomChain chain(2, {.steps = 200'000, .states = 2});
  const auto eager = std::get<std::vector<Path>>(named_total("k_best", chain, {.k = 2}));
  const auto lazy = n_best(chain, 2);
  CHECK(eager.at(1).states == lazy.at(1).states);
}

}  // namespace trellis::test
