// Sparse chains: the time follows the number of arcs, and not the square of the number of states.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <trellis/semirings/queries.hpp>
#include <trellis/semirings/sampling.hpp>
#include <trellis/sparse.hpp>

namespace {

using namespace trellis;

/// Times a query on a band of (states, diagonals, steps), and reports the time for each arc.
template <class Query>
void banded(benchmark::State& run, Query query) {
  const auto states = static_cast<std::size_t>(run.range(0));
  const auto reach = static_cast<std::size_t>(run.range(1) / 2);
  const auto steps = static_cast<std::size_t>(run.range(2));
  const auto band = SparseTransitions::banded(
      states, reach, reach,
      [](std::size_t from, std::size_t to) { return from == to ? -0.5 : -2; });
  const auto chain = sparse_chain(steps, band, [](std::size_t step, std::size_t state) {
    return -0.01 * static_cast<double>(((step * 37) + (state * 11)) % 128);
  });
  for ([[maybe_unused]] auto iteration : run) benchmark::DoNotOptimize(query(chain));
  const auto arcs = static_cast<double>(band.moves().size());
  run.counters["arcs"] = arcs;
  run.counters["per_arc_step"] = {
      arcs * static_cast<double>(steps),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void shapes(benchmark::internal::Benchmark* family) {
  family->ArgNames({"states", "diagonals", "steps"})->Unit(benchmark::kMillisecond);
  family->ArgsProduct({{10'000}, {3, 9, 33, 129}, {1'000}});
  family->ArgsProduct({{1'000, 3'000, 30'000}, {9}, {1'000}});
  family->Args({10'000, 3, 10'000});
}

constexpr auto sum = [](const auto& chain) { return log_likelihood(chain); };
constexpr auto best = [](const auto& chain) { return viterbi(chain); };
constexpr auto draw = [](const auto& chain) { return sample_paths(chain, 100); };

BENCHMARK_CAPTURE(banded, likelihood, sum)->Apply(shapes);
BENCHMARK_CAPTURE(banded, viterbi, best)->Apply(shapes);
BENCHMARK_CAPTURE(banded, 100_samples, draw)->Apply(shapes);

}  // namespace

BENCHMARK_MAIN();
