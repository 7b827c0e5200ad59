#include <fstream>
#include <map>
#include <numeric>
#include <set>
#include <trellis/models/model_file.hpp>
#include <trellis/semirings/compare.hpp>
#include <trellis/semirings/credible_set.hpp>
#include <trellis/semirings/n_best_labels.hpp>
#include <trellis/semirings/profiles.hpp>
#include <trellis/semirings/sampling.hpp>

#include "support/chains.hpp"
#include "support/hard_chains.hpp"
#include "support/oracle.hpp"

namespace trellis::test {
namespace {

using States = std::vector<State>;

Table<double> enumerated_posterior(const kit::RandomChain<>& chain, const Oracle& oracle) {
  Table<double> table(chain.length(), most_states(chain));
  for (const auto& path : oracle.paths) {
    for (std::size_t step = 0; step < chain.length(); ++step) {
      table(step, path.states[step]) += path.posterior_probability;
    }
  }
  return table;
}

void check_samples(const kit::RandomChain<>& chain, const Oracle& oracle) {
  constexpr double draws = 20000;
  std::map<States, double> counts;
  const auto samples = sample_paths(chain, 20000, 7);
  for (std::size_t row = 0; row < samples.rows(); ++row) {
    ++counts[{samples.row(row).begin(), samples.row(row).end()}];
  }
  double feasible = 0;
  for (const auto& path : oracle.paths) {
    const double expected = draws * path.posterior_probability;
    REQUIRE(std::abs(counts[path.states] - expected) < (5 * std::sqrt(expected)) + 4);
    feasible += counts[path.states];
  }
  CHECK(feasible == draws);
  for (const auto& path : score_paths(chain, sample_paths(chain, 3))) {
    CHECK(near(path.posterior_probability, std::exp(path.log_probability - oracle.log_likelihood)));
  }
}

void check_profiles(const kit::RandomChain<>& chain, const Oracle& oracle) {
  const auto best = max_marginals(chain);
  const auto marginal = entropy_by_position(chain);
  const auto conditional = conditional_entropy_by_position(chain);
  const auto entropy_over = [&](std::size_t first, std::size_t end) {
    std::map<States, double> shares;
    for (const auto& path : oracle.paths) {
      shares[{path.states.data() + first, path.states.data() + end}] += path.posterior_probability;
    }
    double nats = 0;
    for (const auto& share : shares) {
      if (share.second > 0) nats -= share.second * std::log(share.second);
    }
    return nats;
  };
  for (std::size_t step = 0; step < chain.length(); ++step) {
    std::vector<double> scores(most_states(chain), -infinity<double>);
    for (const auto& path : oracle.paths) {
      scores[path.states[step]] = max(scores[path.states[step]], path.log_probability);
    }
    for (std::size_t state = 0; state < scores.size(); ++state) {
      REQUIRE(near(best(step, state), scores[state]));
    }
    CHECK(near(marginal[step], entropy_over(step, step + 1)));
    CHECK(near(conditional[step], entropy_over(0, step + 1) - entropy_over(0, step)));
  }
}

void check_decoders(const kit::RandomChain<>& chain, const Oracle& oracle) {
  const auto probabilities = enumerated_posterior(chain, oracle);
  const auto logs = log_state_posteriors(chain);
  const auto along = [](const Table<double>& table, const States& states) {
    double sum = 0;
    for (std::size_t step = 0; step < states.size(); ++step) sum += table(step, states[step]);
    return sum;
  };
  const auto check_best = [&](const States& found, auto objective) {
    REQUIRE(path_score(chain, found) > -infinity<double>);
    double best = -infinity<double>;
    for (const auto& path : oracle.paths) best = max(best, objective(path.states));
    CHECK(near(objective(found), best));
  };
  CHECK(std::ranges::equal(logs.entries(), probabilities.entries(),
                           [](double a, double b) { return near(std::exp(a), b); }));
  check_best(feasible_decoding(chain), [&](const States& s) { return along(probabilities, s); });
  for (const double weight : {0.0, 0.3, 1.0}) {
    check_best(hybrid_decoding(chain, weight), [&](const States& states) {
      return ((1 - weight) * along(logs, states)) + (weight * path_score(chain, states));
    });
  }
}

void check_credible_set(const kit::RandomChain<>& chain, const Oracle& oracle) {
  const auto set = n_best_until(chain, 0.87, 30);
  double mass = 0;
  std::size_t needed = 0;
  while (mass < 0.87 && needed < 30) mass += oracle.paths[needed++].posterior_probability;
  CHECK(set.paths.size() == needed);
  CHECK(near(set.mass, mass));
  CHECK(set.capped == (mass < 0.87));
  CHECK(n_best_until(chain, 1, 30).capped == (oracle.paths.size() > 30));
}

void check_labels(const kit::RandomChain<>& chain, const Oracle& oracle) {
  States labels(most_states(chain));
  for (State state = 0; state < labels.size(); ++state) labels[state] = 10 * (state % 3);
  const auto labels_of = [&](States states) {
    for (State& state : states) state = labels[state];
    return states;
  };
  std::map<States, double> best;
  std::vector<const RankedPath*> ranked;
  for (const auto& path : oracle.paths) {
    if (best.emplace(labels_of(path.states), path.log_probability).second) ranked.push_back(&path);
  }
  for (const std::size_t n : {0, 1, 5, 300}) {
    const auto found = n_best_labels(chain, labels, n);
    REQUIRE(found.size() == std::min(n, ranked.size()));
    std::set<States> seen;
    for (std::size_t i = 0; i < found.size(); ++i) {
      REQUIRE(seen.insert(found[i].labels).second);
      REQUIRE(found[i].labels == labels_of(found[i].states));
      REQUIRE(near(found[i].log_probability, ranked[i]->log_probability));
      REQUIRE(near(found[i].posterior_probability, ranked[i]->posterior_probability));
      REQUIRE(near(path_score(chain, found[i].states), best.at(found[i].labels)));
    }
  }
}

TEST_CASE("the further queries agree with enumeration", "[queries]") {
  const auto check = GENERATE(&check_samples, &check_profiles, &check_decoders, &check_credible_set,
                              &check_labels);
  for_small_chains([&](const auto& chain) {
    if (const Oracle oracle(chain); !oracle.paths.empty()) check(chain, oracle);
  });
}

TEST_CASE("a sampled path depends only on the seed and its index", "[queries]") {
  const kit::RandomChain<float> chain(1, {.steps = 50});
  CHECK(std::ranges::equal(sample_paths(chain, 2, 9).row(1), sample_paths(chain, 40, 9).row(1)));
  CHECK(sample_paths(chain, 2, 9) != sample_paths(chain, 2, 10));
  CHECK(hybrid_decoding(chain, 0) == feasible_decoding(chain));
  CHECK(detail::split_mix(0, 0) == 0xe220a8397b1dcdaf);
}

TEST_CASE("the further queries stay exact over a million steps with an outlier", "[queries]") {
  const auto chain = coin_flips(1'000'000);
  const double nats = -(0.75 * std::log(0.75)) - (0.25 * std::log(0.25));
  const auto all_are = [](const auto& numbers, double wanted) {
    return std::ranges::all_of(numbers, [&](double number) { return near(number, wanted); });
  };
  CHECK(all_are(entropy_by_position(chain), nats));
  CHECK(all_are(conditional_entropy_by_position(chain), nats));
  const auto best = max_marginals(chain);
  for (const std::size_t step : {0, 4, 5, 6, 999'999}) {
    CHECK(near(best.relative(step, 0), -std::log(3)));
  }
  CHECK(all_are(hybrid_decoding(chain, 0.5), 1));
  const auto ones = std::ranges::count(sample_paths(chain, 1).entries(), 1);
  CHECK(std::abs(ones - 750'000) < 2200);
  CHECK(n_best_labels(chain, {4, 4}, 3).size() == 1);
}

TEST_CASE("the further queries keep a state that has fallen far behind", "[queries]") {
  const auto chain = drifting();
  const States only(chain.length(), 0);
  CHECK(std::ranges::equal(sample_paths(chain, 1).row(0), only));
  CHECK(feasible_decoding(chain) == only);
  CHECK(hybrid_decoding(chain, 0.5) == only);
  CHECK(near(n_best_until(chain, 0.99).mass, 1));
}

TEST_CASE("the further queries say what is wrong", "[queries]") {
  const FunctionChain impossible(
      5, 2, [](std::size_t step, std::size_t) { return std::log(step == 3 ? 0.0 : 1.0); },
      [](std::size_t, std::size_t) { return 0.0; });
  CHECK_THROWS_WITH(sample_paths(impossible, 1), says("past step 3"));
  CHECK_THROWS_WITH(max_marginals(impossible), says("past step 3"));
  CHECK_THROWS_WITH(hybrid_decoding(impossible, 0.5), says("past step 3"));
  CHECK(n_best_labels(impossible, {0, 1}, 2).empty());
  const auto compared = compare_decoders(Batch(impossible, {2, 3}));
  CHECK(compared.impossible_at == std::vector<std::optional<std::size_t>>{{}, 1});
  CHECK(near(compared.decoders[0].posterior_probability, 0.25));

  const auto chain = drifting();
  CHECK_THROWS_WITH(sample_paths(chain, sample_limit), says("too many"));
  CHECK_THROWS_WITH(hybrid_decoding(chain, 2), says("weight is 2"));
  CHECK_THROWS_WITH(n_best_until(chain, 95), says("mass is 95"));
  CHECK_THROWS_WITH(n_best_labels(chain, {0}, 1), says("1 labels"));
  CHECK_THROWS_WITH(compare_decoders(chain, {.truth = States{0}}), says("1 true states"));
}

TEST_CASE("on the casino, posterior decoding is more accurate than Viterbi", "[queries]") {
  const std::string folder = TRELLIS_CASES "/textbook/casino/";
  const auto column = [&](const char* file) {
    std::ifstream text(folder + file);
    return std::vector(std::next(std::istream_iterator<std::string>(text)), {});
  };
  std::vector<double> rolls;
  for (const auto& roll : column("data.csv")) rolls.push_back(std::stod(roll) - 1);
  States truth;
  for (const auto& die : column("truth.csv")) truth.push_back(die == "Loaded" ? 1 : 0);
  const auto found = compare_decoders(load_model(folder + "model.json").chain(rolls), {truth});
  CHECK(near(found.decoders[0].accuracy.value(), 0.72));
  CHECK(near(found.decoders[1].accuracy.value(), 0.78));
  CHECK(found.decoders[1].expected_accuracy > found.decoders[0].expected_accuracy);
  CHECK(found.decoders[1].paths == found.decoders[2].paths);
  std::size_t steps = 0;
  for (const auto& stretch : found.disagreements) steps += stretch.steps.length();
  CHECK(steps >= found.decoders[1].differences);
  CHECK(found.decoders[1].differences >= 18);
}

}  // namespace
}  // namespace trellis::test
