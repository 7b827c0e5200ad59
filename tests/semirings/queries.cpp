#include <set>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/count_queries.hpp>
#include <trellis/semirings/counting.hpp>
#include <trellis/semirings/information.hpp>
#include <trellis/semirings/k_best_paths.hpp>

#include "support/chains.hpp"
#include "support/closed_forms.hpp"
#include "support/oracle.hpp"

namespace trellis::test {
namespace {

using Random = kit::RandomChain<>;

void for_possible_chains(const std::function<void(const Random&, const Oracle&)>& check) {
  for_small_chains([&](const Random& chain) {
    const Oracle oracle(chain);
    if (!oracle.paths.empty()) check(chain, oracle);
  });
}

double visits_in(const Path& path) {
  return static_cast<double>(std::ranges::count(path.states, State{0}));
}

std::vector<double> distribution(const Oracle& oracle, double (*count)(const Path&), double most) {
  std::vector<double> shares;
  for (const RankedPath& path : oracle.paths) {
    const auto entry = static_cast<std::size_t>(min(count(path), most));
    shares.resize(max(shares.size(), entry + 1));
    shares[entry] += path.posterior_probability;
  }
  return shares;
}

double number(std::string_view name, const auto& chain, const TotalOptions& options = {}) {
  return std::get<double>(named_total(name, chain, options));
}

}  // namespace

TEST_CASE("counts, variances and distributions agree with enumeration") {
  for_possible_chains([](const Random& chain, const Oracle& oracle) {
    CHECK(count_paths(chain) == oracle.paths.size());
    const auto covariance = [&](auto f, auto g) {
      const double centre_f = oracle.mean(f);
      const double centre_g = oracle.mean(g);
      return oracle.mean([&](const Path& p) { return (f(p) - centre_f) * (g(p) - centre_g); });
    };
    const double between = covariance(switches_in, visits_in);
    CHECK(near(count_variance(chain, Switches{}), covariance(switches_in, switches_in)));
    CHECK(all_near(count_covariance(chain, Switches{}, Visits{0}).entries(),
                   std::array{covariance(switches_in, switches_in), between, between,
                              covariance(visits_in, visits_in)}));
    CHECK(all_near(switch_distribution(chain), distribution(oracle, switches_in, 100)));
    CHECK(all_near(visit_distribution(chain, 0, 2), distribution(oracle, visits_in, 2)));
  });
}

TEST_CASE("the best path with m segments agrees with enumeration") {
  for_possible_chains([](const Random& chain, const Oracle& oracle) {
    for (std::size_t segments = 1; segments <= chain.length() + 1; ++segments) {
      const auto switches = static_cast<double>(segments - 1);
      const auto wanted = std::ranges::find(oracle.paths, switches, switches_in);
      const Path found = best_path_with_segments(chain, segments);
      if (wanted == oracle.paths.end()) {
        CHECK(found == Path{});
        continue;
      }
      CHECK(switches_in(found) == switches);
      CHECK(near(found.log_probability, wanted->log_probability));
      CHECK(near(path_score(chain, found.states), wanted->log_probability));
    }
  });
}

TEST_CASE("k_best lists distinct paths in order, Viterbi's first however many tie") {
  const auto check = [](const Random& chain, const Oracle& oracle) {
    for (const std::size_t k : {0U, 1U, 2U, 30U}) {
      const std::vector<Path> paths = k_best(chain, k);
      REQUIRE(paths.size() == min(k, oracle.paths.size()));
      std::set<std::vector<State>> seen;
      for (std::size_t i = 0; i < paths.size(); ++i) {
        CHECK(near(paths[i].log_probability, oracle.paths[i].log_probability));
        CHECK(near(path_score(chain, paths[i].states), paths[i].log_probability));
        CHECK(seen.insert(paths[i].states).second);
      }
      if (k == 0) continue;
      CHECK(paths.front() == viterbi(chain));
      CHECK(std::get<std::vector<Path>>(named_total("k_best", chain, {.k = k})) == paths);
    }
  };
  for_possible_chains(check);
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Random chain(seed, {.steps = 6, .spread = 0.7, .ties = true});
    check(chain, Oracle(chain));
  }
}

TEST_CASE("Renyi entropies and tempered totals agree with enumeration") {
  for_possible_chains([](const Random& chain, const Oracle& oracle) {
    const double best = oracle.paths.front().log_probability;
    const auto log_power_sum = [&](double order) {
      double sum = 0;
      for (const Path& path : oracle.paths) sum += std::exp(order * (path.log_probability - best));
      return std::log(sum);
    };
    for (const double order : {0.0, 0.001, 0.5, 2.0, 50.0}) {
      CHECK(near(renyi_entropy(chain, order),
                 (log_power_sum(order) - (order * log_power_sum(1))) / (1 - order)));
      if (order == 0) continue;
      CHECK(near(number("tempered", chain, {.temperature = 1 / order}),
                 best + (log_power_sum(order) / order)));
    }
    CHECK(near(renyi_entropy(chain, 1), oracle.entropy()));
    CHECK(near(number("renyi", chain, {.order = 1}), oracle.entropy()));
    CHECK(near(number("tempered", chain, {.temperature = 0}), best));
  });
}

TEST_CASE("KL and cross-entropy agree with enumeration, and are infinite if q forbids a path") {
  std::size_t infinite = 0;
  std::size_t finite = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const std::size_t states = 1 + (seed % 5);
    const double spread = seed % 7 == 0 ? 2000 : 3;
    const Random p(seed, {4, states, 0.2, spread, false, seed % 4 == 0, false, seed % 2 == 0});
    const Random q(seed + 500,
                   {4, states, 0.02, spread, false, seed % 8 < 3, false, seed % 3 == 0});
    const Oracle oracle(p);
    if (oracle.paths.empty()) {
      CHECK_THROWS_AS(kl_divergence(p, q), ImpossibleSequence);
      continue;
    }
    CHECK(kl_divergence(p, p) == 0);
    const auto score = [&](const Path& path) { return path_score(q, path.states); };
    if (std::ranges::count(oracle.paths, -infinity<double>, score) > 0) {
      ++infinite;
      CHECK(kl_divergence(p, q) == infinity<double>);
      CHECK(cross_entropy(p, q) == infinity<double>);
    } else {
      ++finite;
      const double cross = Oracle(q).log_likelihood - oracle.mean(score);
      CHECK(near(cross_entropy(p, q), cross));
      CHECK(near(kl_divergence(p, q), cross - oracle.entropy()));
    }
  }
  CHECK(min(finite, infinite) > 10);
}

TEST_CASE("a million steps with an outlier keep their digits") {
  // A standard normal density at 1e7.
  const Independent p{.steps = 1'000'000, .outlier = -5e13};
  const Independent q{.steps = 1'000'000, .outlier = -2e13, .odds = 1};
  const double ln2 = std::log(2.0);
  CHECK(near(kl_divergence(p, q), (1e6 * ln2) - p.entropy(), 1e-10));
  CHECK(near(cross_entropy(p, q), 1e6 * ln2, 1e-10));
  CHECK(near(renyi_entropy(p, 2),
             p.sum([](double x) { return -std::log((x * x) + ((1 - x) * (1 - x))); }), 1e-12));
  CHECK(near(count_variance(p, Visits{1}), p.sum([](double x) { return x * (1 - x); })));
  CHECK(near(number("expectation", p, {.state = 1}), p.sum(std::identity{}), 1e-12));
  CHECK(near(number("tempered", Independent{1'000'000}, {.temperature = 0.5}), 5e5 * std::log(10.0),
             1e-13));
}

TEST_CASE("an outlier costs a short chain nothing") {
  for (const double outlier : {-5e13, -5e19}) {
    const Independent p{.steps = 9, .outlier = outlier};
    const Independent mild{.steps = 9, .outlier = -1};
    const Independent q{.steps = 9, .odds = 2};
    CHECK(near(kl_divergence(p, q), kl_divergence(mild, q), 1e-14));
    CHECK(near(kl_divergence(q, p), kl_divergence(q, mild), 1e-14));
    CHECK(near(renyi_entropy(p, 0.3), renyi_entropy(mild, 0.3), 1e-14));
    CHECK(near(count_variance(p, Switches{}), count_variance(mild, Switches{}), 1e-14));
    if (outlier > -6e15) {
      CHECK(all_near(switch_distribution(p), switch_distribution(mild), 1e-14));
    } else {
      CHECK_THROWS_WITH(switch_distribution(p), says("within 6e15"));
    }
    CHECK(best_path_with_segments(p, 2).states == best_path_with_segments(mild, 2).states);
  }
}

TEST_CASE("left-to-right chains lose no state, however far it falls behind") {
  const LateWinner late{100'000};
  const ChangePoint even{{100'000}};
  CHECK(count_variance(late, Visits{0}) == 0);
  CHECK(near(count_variance(even, Visits{0}), ((100'001.0 * 100'001.0) - 1) / 12));
  CHECK(near(renyi_entropy(late, 0.5), 0));
  CHECK(near(renyi_entropy(even, 3), std::log(100'001.0)));
  CHECK(near(kl_divergence(late, even), std::log(100'001.0), 1e-10));
  CHECK(kl_divergence(even, late) == infinity<double>);
  CHECK(switch_distribution(late) == std::vector{1.0});
  CHECK(all_near(switch_distribution(even), std::array{2 / 100'001.0, 99'999 / 100'001.0}));
  CHECK(near(number("tempered", late, {.temperature = 0.1}), late.log_likelihood(), 1e-13));
  CHECK(count_paths(even) == 100'001);
  CHECK_THAT(std::get<std::string>(named_total("max_times", late)),
             says("8.20081955") && says("e-32573"));  // exp(-75000)
}

TEST_CASE("a count is exact beyond any machine number") {
  CHECK(count_paths(Independent{1000}) == BigInteger(1) << 1000);
  CHECK(std::get<std::string>(named_total("counting", Independent{70})) ==
        "1180591620717411303424");
}

TEST_CASE("bad settings and mismatched chains are refused by name") {
  const Independent chain{5};
  const double nan = std::nan("");
  CHECK_THROWS_WITH(named_total("viterbi", chain), says("choose one of sum_product"));
  CHECK_THROWS_WITH(named_total("k_best", chain, {.k = 0}), says("k is 0"));
  CHECK_THROWS_WITH(named_total("k_best", chain, {.k = 10'001}), says("from 1 to 10000"));
  CHECK_THROWS_WITH(named_total("tempered", chain, {.temperature = -1}), says("temperature is -1"));
  CHECK_THROWS_WITH(named_total("tempered", chain, {.temperature = nan}), says("temperature"));
  CHECK_THROWS_WITH(named_total("renyi", chain, {.order = nan}), says("order"));
  CHECK_THROWS_WITH(named_total("polynomial", chain, {.degree = 100'001}), says("degree"));
  CHECK_THROWS_WITH(named_total("expectation", chain, {.state = 2}), says("no state 2"));
  CHECK_THROWS_WITH(visit_distribution(chain, 2), says("no state 2"));
  CHECK_THROWS_WITH(best_path_with_segments(chain, 0), says("0 segments"));
  CHECK_THROWS_WITH(count_distribution(chain, [](Site) { return 0.5; }, 9), says("whole number"));
  CHECK_THROWS_WITH(kl_divergence(chain, Independent{6}), says("5 steps and the second 6"));
  CHECK_THROWS_WITH(kl_divergence(chain, Random(1, {.steps = 5})), says("step 0 has 2 states"));
  CHECK_THROWS_WITH(kl_divergence(chain, Independent{5, nan}), says("step 2") && says("NaN"));

  const Independent impossible{5, -infinity<double>};
  CHECK_THROWS_WITH(renyi_entropy(impossible, 2), says("step 2"));
  CHECK_THROWS_WITH(count_variance(impossible, Switches{}), says("step 2"));
  CHECK_THROWS_WITH(switch_distribution(impossible), says("step 2"));
  CHECK(k_best(impossible, 3).empty());
  CHECK(count_paths(impossible) == 0);
}

}  // namespace trellis::test
