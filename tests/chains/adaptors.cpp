#include <map>
#include <trellis/function_chain.hpp>
#include <trellis/higher_order.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/probability_that.hpp>
#include <trellis/semirings/sampling.hpp>
#include <trellis/sparse.hpp>

#include "support/chains.hpp"
#include "support/hard_chains.hpp"
#include "support/oracle.hpp"

namespace trellis::test {
namespace {

using States = std::vector<State>;

/// Checks that the adapted chain has each path of the oracle once, its score moved by `change`.
template <Chain C, class Change>
double check_paths(const C& adapted, const Oracle& oracle, Change change) {
  std::map<States, double> wanted;
  double share = 0;
  for (const auto& path : oracle.paths) {
    const double moved = change(path.states);
    if (moved > -infinity<double>) wanted[path.states] = path.log_probability + moved;
    share += path.posterior_probability * std::exp(moved);
  }
  for (const auto& path : n_best(adapted, oracle.paths.size() + 1)) {
    States states = path.states;
    if constexpr (requires { adapted.original(0); }) states = adapted.original_path(states);
    REQUIRE(near(path.log_probability, wanted.at(states)));
    REQUIRE(near(path_score(adapted, path.states), wanted.at(states)));
    wanted.erase(states);
  }
  CHECK(wanted.empty());
  if (share > 1e-200) CHECK(near(log_likelihood(adapted), oracle.log_likelihood + std::log(share)));
  return share;
}

double allowed_if(bool holds) { return holds ? 0 : -infinity<double>; }

std::size_t switches(const States& states) {
  std::size_t count = 0;
  for (std::size_t i = 1; i < states.size(); ++i) count += states[i] != states[i - 1] ? 1 : 0;
  return count;
}

double run_weight(std::span<const State> states) {
  double code = 0;
  for (const State state : states) code = (3 * code) + state;
  return std::sin(code) < -0.8 ? -infinity<double> : std::sin(code);
}

TEST_CASE("evidence and automata keep exactly the paths that they allow", "[adaptors]") {
  for_small_chains([](const auto& chain) {
    const Oracle oracle(chain);
    const auto check = [&](const auto& adapted, const auto& condition, auto holds) {
      const double share =
          check_paths(adapted, oracle, [&](const States& path) { return allowed_if(holds(path)); });
      if (!oracle.paths.empty()) CHECK(near(probability_that(chain, condition), share));
    };
    const std::size_t last = chain.length() - 1;
    const auto top = static_cast<State>(chain.states(last) - 1);
    const Evidence evidence{{last, {0, top}}, {0, {0}}};
    check(given(chain, evidence), evidence, [&](const States& path) {
      return path[0] == 0 && (path.back() == 0 || path.back() == top);
    });

    const std::size_t count = most_states(chain);
    const auto steady = at_most_switches(count, 1);
    check(constrained(chain, steady), steady, [](const States& s) { return switches(s) <= 1; });
    check(constrained(chain, negated(steady)), negated(steady),
          [](const States& path) { return switches(path) > 1; });
    const States pattern{0, 0, top};
    check(constrained(chain, containing(count, pattern)), containing(count, pattern),
          [&](const States& path) { return !std::ranges::search(path, pattern).empty(); });
  });
}

TEST_CASE("a higher-order chain has each path once, with its runs weighted", "[adaptors]") {
  const std::size_t order = GENERATE(1, 2, 3);
  for_small_chains([&](const auto& chain) {
    if (most_states(chain) > 9) return;
    check_paths(higher_order(chain, order, run_weight), Oracle(chain), [&](const States& path) {
      double sum = 0;
      for (std::size_t i = 0; i + order < path.size(); ++i)
        sum += run_weight({&path[i], order + 1});
      return sum;
    });
  });
}

TEST_CASE("sparse transitions are the dense ones with the other moves forbidden", "[adaptors]") {
  const auto unary = [](std::size_t step, std::size_t state) {
    return std::sin(step + (7 * state));
  };
  const auto move = [](std::size_t from, std::size_t to) { return std::cos(from + (3 * to)); };
  const auto band = SparseTransitions::banded(9, 1, 2, move);
  check_paths(
      sparse_chain(3, band, unary), Oracle(FunctionChain(3, 9, unary, move)),
      [](const States& s) { return allowed_if(s[1] + 1 - s[0] <= 3 && s[2] + 1 - s[1] <= 3); });
}

TEST_CASE("adaptors treat each sequence of a batch on its own", "[adaptors]") {
  const kit::RandomChain<> chain(3, {.steps = 200});
  const std::vector<std::size_t> lengths(20, 10);
  const Batch batch(chain, lengths);
  const auto adapt = [](auto&& input) {
    return higher_order(constrained(std::forward<decltype(input)>(input), containing(3, {1, 2})), 2,
                        run_weight);
  };
  const auto totals = log_likelihood(adapt(Batch(kit::RandomChain<>(chain), lengths)));
  for (std::size_t i = 0; i < batch.size(); ++i) {
    CHECK(near(totals[i], log_likelihood(adapt(batch[i]))));
  }
  const auto known = log_likelihood(given(batch, {{13, {2}}}));
  CHECK(near(known[0], log_likelihood(batch[0])));
  CHECK(near(known[1], log_likelihood(given(batch[1], {{3, {2}}}))));
  const auto same = higher_order(chain, 2, [](std::span<const State>) { return 0.0; });
  CHECK(
      all_near(same.original_probabilities(posterior(same)).entries(), posterior(chain).entries()));
}

TEST_CASE("the probability of a condition is exact over a million steps", "[adaptors]") {
  const auto chain = coin_flips(1'000'000);
  CHECK(near(probability_that(chain, Evidence{{5, {0}}, {900'000, {1}}}), 0.25 * 0.75));
  const auto ends_in_one = Automaton::from(
      2, 2, [](std::size_t, std::size_t state) { return state; },
      [](std::size_t node) { return node == 1; });
  CHECK(near(probability_that(chain, ends_in_one), 0.75));
}

TEST_CASE("a constraint adds no factor that the chain did not have", "[adaptors]") {
  // Any added factor of log-weight zero would be the weakest.
  const auto weight = [](std::size_t a, std::size_t b) { return 1.0 + static_cast<double>(a + b); };
  const auto ends_in_zero = Automaton::from(
      2, 2, [](std::size_t, std::size_t state) { return state; },
      [](std::size_t node) { return node == 0; });
  const FunctionChain chain(3, 2, weight,
                            [](std::size_t, std::size_t to) { return to == 1 ? 9 : 1.5; });
  CHECK(std::get<double>(named_total("bottleneck", chain)) == 2);
  CHECK(std::get<double>(named_total("bottleneck", constrained(chain, ends_in_zero))) == 1.5);
}

TEST_CASE("a band of 10,000 states runs for 10,000 steps", "[adaptors]") {
  const auto band =
      SparseTransitions::banded(10'000, 0, 1, [](auto, auto) { return std::log(0.5); });
  const auto unary = [](std::size_t, std::size_t state) { return state == 9'999 ? -1.0 : -2.0; };
  const auto start = [](std::size_t state) { return allowed_if(state == 0); };
  const auto end = [](std::size_t state) { return allowed_if(state == 5'000); };
  // Of the 9,999 moves, 5,000 go up.
  const double paths = std::lgamma(10'000) - std::lgamma(5'001) - std::lgamma(5'000);
  CHECK(near(log_likelihood(sparse_chain(10'000, band, unary, start, end)),
             paths + (9'999 * std::log(0.5)) - 20'000));

  const auto brief = sparse_chain(50, band, unary, start);
  CHECK(path_score(brief, sample_paths(brief, 100).row(99)) > -infinity<double>);
  CHECK(higher_order(brief, 2, run_weight).states(0) == 29'999);
}

TEST_CASE("adaptors say what is wrong", "[adaptors]") {
  const kit::RandomChain<> chain(1, {});
  CHECK_THROWS_WITH(given(chain, {{4, {0}}}), says("step 4, but there are only 4 steps"));
  CHECK_THROWS_WITH(given(chain, {{1, {3}}}), says("allows state 3"));
  CHECK_THROWS_WITH(constrained(chain, containing(2, {1})), says("reads 2 states"));
  CHECK_THROWS_WITH(constrained(chain, Automaton{{{0, 1, 0}}, {0}}), says("moves to node 1"));
  CHECK_THROWS_WITH(at_most_switches(3, ~std::size_t{0}), says("entries"));
  CHECK_THROWS_WITH(higher_order(kit::RandomChain<>(1, {.states = 300}), 3, run_weight),
                    says("more than the limit"));
  CHECK_THROWS_WITH(higher_order(chain, 1, [](auto) { return std::nan(""); }), says("states 0, 0"));
  CHECK_THROWS_WITH(SparseTransitions(2, {{0, 1, 0}, {0, 1, 1}}), says("given twice"));
  CHECK_THROWS_WITH(SparseTransitions(2, {{0, 2, 0}}), says("only 2 states"));
  CHECK_THROWS_WITH(with_transitions(chain, {2, {{0, 1, 0}}}), says("has 3 states"));
}

}  // namespace
}  // namespace trellis::test
