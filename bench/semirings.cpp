// The tutorial's semiring beside the built-in of the same arithmetic, and beside its scalar route.
#include <benchmark/benchmark.h>

#include <trellis/batch.hpp>
#include <trellis/semirings/kit/random_chain.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/min_plus.hpp>
#include <trellis/semirings/product.hpp>
#include <trellis/total.hpp>
#include <vector>

#include "../docs/examples/score_range.hpp"

namespace {

using namespace trellis;

/// The arguments are the number of states and the length of each sequence.
template <Isa isa, Semiring S>
void sweep(benchmark::State& state, const S& semiring) {
  constexpr std::size_t steps = 20'000;
  const auto states = static_cast<std::size_t>(state.range(0));
  const auto length = static_cast<std::size_t>(state.range(1));
  const Batch batch(kit::RandomChain(1, {.steps = steps, .states = states}),
                    std::vector(steps / length, length));
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(total<isa>(semiring, batch));
  }
  state.counters["per_step"] = {
      steps, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void tutorial(benchmark::State& state) { sweep<native_isa>(state, ScoreRange<>{}); }
void tutorial_scalar(benchmark::State& state) { sweep<Isa::scalar>(state, ScoreRange<>{}); }

/// Like ScoreRange, a maximum, a minimum and two additions for each arc.
void built_in(benchmark::State& state) {
  sweep<native_isa>(state, Product(named<"best">(MaxPlus<>{}), named<"cost">(MinPlus<>{})));
}

void sizes(benchmark::internal::Benchmark* family) {
  family->ArgNames({"K", "length"})->ArgsProduct({{4, 16, 64}, {50, 20'000}});
}

BENCHMARK(tutorial)->Apply(sizes);
BENCHMARK(tutorial_scalar)->Apply(sizes);
BENCHMARK(built_in)->Apply(sizes);

}  // namespace

BENCHMARK_MAIN();
