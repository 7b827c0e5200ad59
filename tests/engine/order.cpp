#include <trellis/marginals.hpp>
#include <trellis/total.hpp>

#include "support/chains.hpp"
#include "support/ordered.hpp"

namespace trellis::test {
namespace {

static_assert(Vectorisable<Triangles<>> && !Vectorisable<Words>);

bool agree(const Words::Value& a, const Words::Value& b) { return a == b; }

bool agree(const Triangles<>::Value& a, const Triangles<>::Value& b) {
  const auto close = [](double x, double y) { return std::abs(x - y) <= 1e-12 * std::abs(y); };
  return close(a.top, b.top) && close(a.corner, b.corner) && close(a.bottom, b.bottom);
}

template <Isa isa, class S, class C>
void check_against_enumeration(const S& semiring, const C& chain) {
  CHECK(agree(total<isa>(semiring, chain), kit::enumerate_paths(semiring, chain)));
  const auto states = marginals<isa>(semiring, chain);
  const auto pairs = pair_marginals<isa>(semiring, chain);
  REQUIRE(pairs.size() == chain.length() - 1);
  for (std::size_t step = 0; step < chain.length(); ++step) {
    const std::size_t from = (step + 8) % chain.states(step);
    const auto through = [&](auto path) { return path[step] == from; };
    CHECK(agree(states(step, from), kit::enumerate_paths(semiring, chain, through)));
    if (step + 1 == chain.length()) break;
    const std::size_t to = chain.states(step + 1) - 1;
    const auto along = [&](auto path) { return through(path) && path[step + 1] == to; };
    CHECK(agree(pairs[step](from, to), kit::enumerate_paths(semiring, chain, along)));
  }
}

}  // namespace

TEST_CASE("each factor is lifted once, at its site, and multiplied in order") {
  for_small_chains([](const auto& chain) {
    if (most_states(chain) < 6) check_against_enumeration<native_isa>(Words{}, chain);
  });
}

TEST_CASE("operand order and the semiring's state survive in lanes") {
  for_small_chains([](const auto& chain) {
    check_against_enumeration<native_isa>(Triangles<>{0.25}, chain);
    check_against_enumeration<Isa::scalar>(Triangles<>{0.25}, chain);
  });
}

TEST_CASE("each sequence of a batch is a chain of its own") {
  const bool varying = GENERATE(false, true);
  const kit::RandomChain chain(
      3, {.steps = 41, .states = 3, .forbidden_share = 0.05, .time_varying = varying});
  const Batch batch(chain, {4, 1, 5, 3, 3, 2, 1, 4, 5, 2, 3, 4, 4});
  const auto triangles = total(Triangles<>{0.25}, batch);
  const auto words = total(Words{}, batch);
  for (std::size_t i = 0; i < batch.size(); ++i) {
    CHECK(agree(triangles.at(i), kit::enumerate_paths(Triangles<>{0.25}, batch[i])));
    CHECK(agree(words.at(i), kit::enumerate_paths(Words{}, batch[i])));
  }
}

}  // namespace trellis::test
