#include <trellis/semirings/boolean.hpp>
#include <trellis/semirings/bottleneck.hpp>
#include <trellis/semirings/counting.hpp>
#include <trellis/semirings/entropy.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/k_best.hpp>
#include <trellis/semirings/lexicographic.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/min_plus.hpp>
#include <trellis/semirings/polynomial.hpp>
#include <trellis/semirings/product.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/chains.hpp"
#include "support/closed_forms.hpp"
#include "support/conformance.hpp"
#include "support/oracle.hpp"

namespace trellis::test {
namespace {

/// The fewest switches, as a semiring that ignores the log-weights.
template <Number Real = double>
struct FewestSwitches : MinPlus<Real> {
  static constexpr bool time_invariant = true;
  Real lift(Real /*log_weight*/, Site site) const { return Switches{}(site); }
  template <Number N>
  FewestSwitches<N> rebind() const {
    return {};
  }
};

const Product cuttable(named<"best">(MaxPlus<>{}), named<"spread">(Entropy<>{}));
const Product mixed(named<"weakest">(Bottleneck<>{}), named<"log">(LogSumExp<>{}));
const Lexicographic simplest_best(MaxPlus<>{}, FewestSwitches<>{});

static_assert(Vectorisable<std::remove_const_t<decltype(cuttable)>>);
static_assert(Vectorisable<std::remove_const_t<decltype(mixed)>>);
static_assert(Vectorisable<Lexicographic<MaxPlus<>, Entropy<>>>);
static_assert(Vectorisable<Expectation<double, Features<Switches, Visits>>>);
static_assert(StrictlyMonotone<Lexicographic<MaxPlus<>, MinPlus<>>>);
static_assert(!Selective<Lexicographic<MaxPlus<>, Counting<>>>);

}  // namespace

TEST_CASE("products pass the kit") {
  check_conformance(cuttable);
  check_conformance(mixed);
  check_conformance(
      Product(named<"count">(Counting<>{}), named<"top">(KBest<>{2}), named<"any">(Boolean<>{})));
}

TEST_CASE("lexicographic pairs, k-best and polynomials over other semirings pass the kit") {
  check_conformance(simplest_best);
  check_conformance(Lexicographic(MaxPlus<>{}, Counting<>{}));
  check_conformance(KBest{3, simplest_best});
  check_conformance(Polynomial{3, KBest<>{2}});
}

TEST_CASE("a product names its results") {
  const kit::RandomChain chain(3, {.steps = 50, .states = 5});
  const auto found = total(cuttable, chain);
  CHECK(near(get<"best">(found), viterbi(chain).log_probability));
  CHECK(near(get<"spread">(found).entropy(), entropy(chain)));
  std::string names;
  for_each_result(found, [&](std::string_view name, const auto&) { (names += name) += ' '; });
  CHECK(names == "best spread ");
}

TEST_CASE("a product stays exact on long and hard chains") {
  const Independent chain{.steps = 1'000'000, .outlier = -5e13};
  const auto found = total(cuttable, chain);
  CHECK(near(get<"spread">(found).entropy(), chain.entropy(), 1e-12));
  CHECK(near(get<"best">(found), viterbi(chain).log_probability, 1e-15));

  const Independent plain{.steps = 1'000'000};
  CHECK(near(get<"log">(total(mixed, plain)), 1e6 * std::log(4.0), 1e-13));
  CHECK(get<"weakest">(total(mixed, plain)) == 0);

  const LateWinner late{.steps = 100'000};
  CHECK(near(get<"log">(total(mixed, late)), late.log_likelihood(), 1e-13));
  CHECK(near(get<"spread">(total(cuttable, late)).entropy(), 0, 1e-9));
}

TEST_CASE("a lexicographic pair breaks ties, or counts them") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const kit::RandomChain chain(seed, {.steps = 6, .spread = 1, .ties = true});
    const Oracle oracle(chain);
    const double best = oracle.paths.front().log_probability;
    std::size_t tied = 0;
    double fewest = 6;
    for (const Path& path : oracle.paths) {
      if (path.log_probability != best) break;
      ++tied;
      fewest = min(fewest, switches_in(path));
    }
    CHECK(total(Lexicographic(MaxPlus<>{}, Counting<>{}), chain).second == tied);
    const auto traced = traceback<Isa::scalar>(simplest_best, chain);
    CHECK(traced.value.second == fewest);
    CHECK(path_score(chain, traced.states) == best);
    CHECK(switches_in({traced.states}) == fewest);
    for (const auto& entry : total(KBest{3, simplest_best}, chain)) {
      CHECK(path_score(chain, entry.trail.states()) == entry.score.first);
      CHECK(switches_in({entry.trail.states()}) == entry.score.second);
    }
  }
}

TEST_CASE("an expectation may be of an array or of a vector") {
  const Expectation fixed{Features(Visits{1}, Moves{2, 0})};
  const Expectation occupancy{[](Site site) {
    std::vector<double> counts(site.factor == Factor::unary ? site.to + 1 : 0);
    if (!counts.empty()) counts.back() = 1;
    return counts;
  }};
  check_conformance(fixed);
  const auto close = [](auto a, auto b) {
    a.mean.resize(17);
    b.mean.resize(17);
    return near(log(a.weight), log(b.weight)) &&
           (log(a.weight) == -infinity<double> || all_near(a.mean, b.mean));
  };
  require_passed(kit::check(occupancy, {.close = close}));

  const kit::RandomChain chain(4, {.steps = 2000, .states = 4});
  const ExpectedCounts counts = expected_counts(chain);
  CHECK(all_near(total(fixed, chain).mean,
                 std::array{counts.occupancy[1], counts.transitions(2, 0)}));
  CHECK(all_near(total(occupancy, chain).mean, counts.occupancy));
}

}  // namespace trellis::test
