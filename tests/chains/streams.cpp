#include <trellis/automaton.hpp>
#include <trellis/models/hmm_feed.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/filter.hpp>
#include <trellis/semirings/fixed_lag.hpp>
#include <trellis/semirings/k_best.hpp>
#include <trellis/semirings/online_viterbi.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/chains.hpp"
#include "support/hard_chains.hpp"
#include "support/ordered.hpp"

namespace trellis::test {
namespace {

using Numbers = std::vector<double>;

/// The first steps of a chain, without its final factors.
template <Chain C>
struct Prefix : Slice<const C&> {
  Prefix(const C& chain, std::size_t steps) : Slice<const C&>(chain, {0, steps}) {}
  bool has_final() const { return false; }
};

template <Chain C>
Path streamed_viterbi(const C& chain) {
  OnlineViterbi decoder(chain);
  std::vector<State> states;
  while (decoder.steps() < chain.length()) {
    for (const State state : decoder.advance()) states.push_back(state);
    if (states.size() + decoder.pending() != decoder.steps()) FAIL("a step is unaccounted for");
  }
  const Path rest = decoder.finish();
  states.insert(states.end(), rest.states.begin(), rest.states.end());
  return {states, rest.log_probability};
}

template <Chain C>
void check_streams(const C& chain, std::size_t lag) {
  const Path best = viterbi(chain);
  if (const auto step = impossible_at(chain)) {
    CHECK_THROWS_WITH(streamed_viterbi(chain), says(fmt::format("past step {}", *step)));
    return;
  }
  const Path streamed = streamed_viterbi(chain);
  CHECK(streamed.states == best.states);
  CHECK(near(streamed.log_probability, best.log_probability));

  const auto wanted = filtered(chain);
  Filter filter(chain);
  FixedLagSmoother smoother(chain, lag);
  for (std::size_t step = 0; step < chain.length(); ++step) {
    REQUIRE(all_near(filter.advance(), wanted.row(step).first(chain.states(step))));
    const auto row = smoother.advance();
    REQUIRE(row.empty() == (step < lag));
    if (row.empty()) continue;
    const auto smoothed = posterior(Prefix(chain, step + 1));
    REQUIRE(all_near(row, smoothed.row(step - lag).first(chain.states(step - lag))));
  }
  CHECK(near(filter.log_likelihood(), log_likelihood(chain)));
  const auto rest = smoother.finish();
  const auto smoothed = posterior(chain);
  REQUIRE(rest.rows() == std::min(lag, chain.length()));
  for (std::size_t row = 0; row < rest.rows(); ++row) {
    const std::size_t step = chain.length() - rest.rows() + row;
    CHECK(all_near(rest.row(row), smoothed.row(step).first(rest.columns())));
  }
}

TEST_CASE("streamed results equal batch results", "[streams]") {
  const std::size_t lag = GENERATE(0, 1, 3, 20);
  for_small_chains([&](const auto& chain) { check_streams(chain, lag); });
  for (auto shape : small_shapes()) {
    shape.steps = 90;
    check_streams(kit::RandomChain<>(shape.states, shape), lag);
  }
  check_streams(drifting(), lag);
}

TEST_CASE("a stream takes semirings that read sites, own memory or do not commute", "[streams]") {
  for_small_chains([](const auto& chain) {
    const auto run = [&](auto semiring) {
      Stream stream(semiring, chain);
      while (stream.steps() < chain.length()) stream.advance();
      return std::pair(stream.total(), kit::enumerate_paths(semiring, chain));
    };
    const auto paths = run(KBest<>{3});
    REQUIRE(paths.first.size() == paths.second.size());
    for (std::size_t i = 0; i < paths.first.size(); ++i) {
      CHECK(near(path_score(chain, paths.first[i].trail.states()), paths.second[i].score));
    }
    const auto ordered = run(Triangles<>{0.7});
    CHECK(near(ordered.first.corner, ordered.second.corner));
    const auto switches = run(Expectation<>{});
    if (!paths.first.empty()) CHECK(near(switches.first.mean, switches.second.mean));
  });
}

TEST_CASE("streams stay exact, in constant memory, over a million steps", "[streams]") {
  const auto chain = coin_flips(1'000'000);
  FixedLagSmoother smoother(chain, 2);
  OnlineViterbi decoder(chain);
  double error = 0;
  std::size_t ones = 0;
  std::size_t pending = 0;
  while (decoder.steps() < chain.length()) {
    if (const auto row = smoother.advance(); !row.empty()) error = max(error, abs(row[1] - 0.75));
    for (const State state : decoder.advance()) ones += state;
    pending = max(pending, decoder.pending());
  }
  CHECK(error < 1e-13);
  CHECK(pending == 1);
  CHECK(ones == 999'999);
}

TEST_CASE("an HMM takes one observation at a time, and survives a bad one", "[streams]") {
  const Hmm model = load_model(TRELLIS_CASES "/textbook/casino/model.json");
  const Numbers rolls{4, 1, 5, missing, 5, 5, 0};
  Filter filter(HmmFeed{model});
  HmmFeed feed(model);
  Filter steady(constrained(feed, at_most_switches(2, 1)));
  for (const double roll : rolls) {
    CHECK_THROWS_WITH(filter.push(9), says(fmt::format("step {}", filter.steps())));
    filter.push(roll);
    feed.push(roll);
    steady.advance();
  }
  const auto chain = model.chain(rolls);
  CHECK(near(filter.log_likelihood(), log_likelihood(chain)));
  CHECK(near(steady.log_likelihood(), log_likelihood(constrained(chain, at_most_switches(2, 1)))));
  CHECK_THROWS_WITH(filter.advance(), says("no step 7"));
  CHECK_THROWS_WITH(Filter(feed).advance(), says("keeps only the newest"));
}

TEST_CASE("a feed of log-weights may vary, and says where it became impossible", "[streams]") {
  constexpr double never = -infinity<double>;
  Filter varying(Feed::time_varying());
  varying.push(Numbers{0, std::log(3)});
  CHECK_THROWS_WITH(varying.push(Numbers{0}), says("step 1 needs the transitions"));
  const Table<double> widening{{0, 0, never}, {never, 0, 0}};
  CHECK(all_near(varying.push(Numbers{0, 0, 0}, widening), Numbers{0.125, 0.5, 0.375}));

  OnlineViterbi decoder(Feed(Table<double>{{0, 0}, {never, 0}}));
  CHECK_THROWS_WITH(decoder.push(Numbers{0, std::nan("")}), says("step 0: the unary log-weight"));
  CHECK(decoder.push(Numbers{never, 0}).size() == 1);
  CHECK_THROWS_WITH(decoder.push(Numbers{0, never}), says("past step 1"));
  CHECK_THROWS_WITH(decoder.push(Numbers{0, 0}), says("past step 1"));
  CHECK(decoder.impossible_at() == 1);
}

}  // namespace
}  // namespace trellis::test
