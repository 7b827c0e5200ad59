#include <range/v3/range/conversion.hpp>
#include <range/v3/view/take.hpp>
#include <set>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/paths.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/chains.hpp"
#include "support/oracle.hpp"

namespace trellis::test {
namespace {

template <Isa on, class R>
struct Route {
  static constexpr Isa isa = on;
  using Real = R;

  /// Rounding grows with the size of the log-weights.
  static double tolerance(const kit::RandomChain<Real>& chain) {
    double size = 1;
    for (std::size_t state = 0; state < chain.states(0); ++state) {
      if (std::isfinite(chain.unary(0, state))) size = max(size, std::abs(chain.unary(0, state)));
    }
    return 300 * size * std::numeric_limits<Real>::epsilon();
  }
};

using Routes = std::tuple<Route<Isa::dispatched, double>, Route<Isa::dispatched, float>,
                          Route<Isa::scalar, double>>;

/// Calls `check(chain, oracle, tolerance)` with each small chain that has a path.
template <class R, class Check>
void for_possible_chains(Check check) {
  for_small_chains<typename R::Real>([&](const auto& chain) {
    const Oracle oracle(chain);
    if (!oracle.paths.empty()) check(chain, oracle, R::tolerance(chain));
  });
}

template <class Paths>
void check_ranking(const Paths& paths, const Oracle& oracle, std::size_t n, const auto& chain,
                   double tolerance) {
  REQUIRE(paths.size() == std::min(n, oracle.paths.size()));
  std::set<std::vector<State>> seen;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    REQUIRE(near(paths[i].log_probability, oracle.paths[i].log_probability, tolerance));
    REQUIRE(near(path_score(chain, paths[i].states), paths[i].log_probability, tolerance));
    REQUIRE(seen.insert(paths[i].states).second);
  }
}

}  // namespace

TEMPLATE_LIST_TEST_CASE("likelihood, Viterbi and entropy agree with enumeration", "", Routes) {
  for_possible_chains<TestType>([](const auto& chain, const Oracle& oracle, double tolerance) {
    CHECK(near(log_likelihood<TestType::isa>(chain), oracle.log_likelihood, tolerance));
    CHECK(near(entropy<TestType::isa>(chain), oracle.entropy(), tolerance));
    CHECK(!impossible_at<TestType::isa>(chain));
    check_ranking(std::vector{viterbi<TestType::isa>(chain)}, oracle, 1, chain, tolerance);
    const RankedPath& some = oracle.paths[oracle.paths.size() / 2];
    CHECK(near(log_posterior<TestType::isa>(chain, some.states),
               some.log_probability - oracle.log_likelihood, tolerance));
  });
}

TEMPLATE_LIST_TEST_CASE("posteriors and counts agree with enumeration", "", Routes) {
  for_possible_chains<TestType>([](const auto& chain, const Oracle& oracle, double tolerance) {
    const std::size_t width = most_states(chain);
    Table<double> states(chain.length(), width);
    Table<double> moves(width, width);
    std::vector<double> visits(width);
    std::vector<Table<double>> pairs;
    for (std::size_t step = 1; step < chain.length(); ++step) {
      pairs.emplace_back(chain.states(step - 1), chain.states(step));
    }
    for (const auto& path : oracle.paths) {
      for (std::size_t step = 0; step < chain.length(); ++step) {
        const State state = path.states[step];
        states(step, state) += path.posterior_probability;
        visits[state] += path.posterior_probability;
        if (step == 0) continue;
        moves(path.states[step - 1], state) += path.posterior_probability;
        pairs[step - 1](path.states[step - 1], state) += path.posterior_probability;
      }
    }
    CHECK(all_near(posterior<TestType::isa>(chain).entries(), states.entries(), tolerance));
    const auto counts = expected_counts<TestType::isa>(chain);
    CHECK(all_near(counts.initial, states.row(0), tolerance));
    CHECK(all_near(counts.occupancy, visits, tolerance));
    CHECK(all_near(counts.transitions.entries(), moves.entries(), tolerance));
    CHECK(std::ranges::equal(pair_posteriors<TestType::isa>(chain), pairs,
                             [&](const auto& a, const auto& b) {
                               return all_near(a.entries(), b.entries(), tolerance);
                             }));
    const auto decoded = posterior_decoding<TestType::isa>(chain);
    for (std::size_t step = 0; step < chain.length(); ++step) {
      CHECK(near(states(step, decoded[step]), std::ranges::max(states.row(step)), tolerance));
    }
  });
}

TEMPLATE_LIST_TEST_CASE("filtering is smoothing on the steps so far", "", Routes) {
  for_possible_chains<TestType>([](const auto& chain, const Oracle&, double tolerance) {
    using Prefix = Slice<decltype(chain)>;
    struct Unfinished : Prefix {
      using Prefix::Prefix;
      bool has_final() const { return false; }
    };
    const auto table = filtered<TestType::isa>(chain);
    for (std::size_t step = 0; step < chain.length(); ++step) {
      std::vector<double> wanted(table.columns());
      for (const auto& path : Oracle(Unfinished(chain, {0, step + 1})).paths) {
        wanted[path.states.back()] += path.posterior_probability;
      }
      CHECK(all_near(table.row(step), wanted, tolerance));
    }
  });
}

TEMPLATE_LIST_TEST_CASE("the n best paths agree with enumeration", "", Routes) {
  for_possible_chains<TestType>([](const auto& chain, const Oracle& oracle, double tolerance) {
    const auto best = n_best<TestType::isa>(chain, 300);
    check_ranking(best, oracle, 300, chain, tolerance);
    CHECK(best.front().states == viterbi<TestType::isa>(chain).states);
    for (std::size_t i = 0; i < best.size(); ++i) {
      REQUIRE(
          near(best[i].posterior_probability, oracle.paths[i].posterior_probability, tolerance));
    }
  });
}

TEST_CASE("the lazy view and the k-best semiring list the same scores, Viterbi's first") {
  for_possible_chains<Route<Isa::dispatched, double>>(
      [](const auto& chain, const Oracle& oracle, double tolerance) {
        const auto lazy = paths(chain) | ranges::views::take(20) | ranges::to_vector;
        const auto eager = std::get<std::vector<Path>>(named_total("k_best", chain, {.k = 20}));
        check_ranking(lazy, oracle, 20, chain, tolerance);
        check_ranking(eager, oracle, 20, chain, tolerance);
        CHECK(lazy.front().states == viterbi(chain).states);
        CHECK(eager.front().states == viterbi(chain).states);
      });
}

TEST_CASE("the lazy view keeps a temporary chain alive and ends with the paths") {
  auto all = paths(kit::RandomChain(1, {.steps = 3, .states = 3}));
  double mass = 0;
  std::size_t count = 0;
  for (const RankedPath& path : all) {
    mass += path.posterior_probability;
    ++count;
  }
  CHECK(count == 27);
  CHECK(near(mass, 1));
}

TEST_CASE("counts from the marginals agree with the expectation semiring") {
  const kit::RandomChain chain(7, {.steps = 3000, .states = 5});
  const auto counts = expected_counts(chain);
  for (std::size_t from = 0; from < 5; ++from) {
    for (std::size_t to = 0; to < 5; ++to) {
      const auto value = total<Isa::scalar>(Expectation{Moves{from, to}}, chain);
      CHECK(near(value.mean, counts.transitions(from, to)));
    }
  }
}

TEST_CASE("an impossible chain gives minus infinity and its first impossible step") {
  std::size_t met = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const kit::RandomChain chain(
        seed, {.steps = 6, .states = 3, .forbidden_share = 0.5, .boundaries = false});
    if (!Oracle(chain).paths.empty()) continue;
    ++met;
    std::size_t step = 0;
    while (!Oracle(Slice<decltype((chain))>(chain, {0, step + 1})).paths.empty()) ++step;
    CHECK(log_likelihood(chain) == -infinity<double>);
    CHECK(impossible_at(chain) == step);
    CHECK(viterbi(chain) == Path{});
    CHECK(n_best(chain, 3).empty());
    const auto names_step = says(fmt::format("step {}", step));
    CHECK_THROWS_WITH(posterior(chain), names_step);
    CHECK_THROWS_WITH(filtered(chain), names_step);
    CHECK_THROWS_WITH(entropy(chain), names_step);
    CHECK_THROWS_AS(expected_counts(chain), ImpossibleSequence);
  }
  CHECK(met > 10);
}

}  // namespace trellis::test
