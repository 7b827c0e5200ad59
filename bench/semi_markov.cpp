// The cost of a semi-Markov model against the maximum duration D and the length T. If it is linear
// in both, `per_stage` (the time over T K D) is flat. RMS is the error of a line through 0.
//
// States that overlap keep the sweep in the linear domain. With states far apart most stages
// underflow and are redone exactly, at a higher constant; other models lie between the two.
#include <benchmark/benchmark.h>

#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/fitting/expectation.hpp>
#include <trellis/models/semi_markov.hpp>
#include <trellis/models/simulate.hpp>
#include <trellis/threads.hpp>

namespace trellis::bench {
namespace {

constexpr std::size_t states = 4;

/// The durations grow with their maximum, so that every stage is in use.
Hmm model_lasting(std::size_t maximum, double gap) {
  Table<double> switches(states, states, 1.0 / (states - 1));
  for (std::size_t state = 0; state < states; ++state) switches(state, state) = 0;
  return Hmm(std::vector(states, 1.0 / states), switches,
             Gaussian({0, gap, 2 * gap, 3 * gap}, {1, 1, 1, 1}))
      .with_durations({.family = DurationFamily::negative_binomial,
                       .maximum = maximum,
                       .mean = std::vector(states, static_cast<double>(maximum) / 3),
                       .size = std::vector(states, 4.0)});
}

template <class Query>
void time(benchmark::State& timer, Query query, double gap) {
  const Hmm model = model_lasting(timer.range(0), gap);
  Random random(default_seed);
  const Table<double> data = simulate(model, timer.range(1), random).observations;
  while (timer.KeepRunning()) benchmark::DoNotOptimize(query(model, data));
  using benchmark::Counter;
  timer.SetComplexityN(timer.range(0) * timer.range(1));
  timer.counters["per_stage"] = {static_cast<double>(states * timer.range(0) * timer.range(1)),
                                 Counter::kIsIterationInvariantRate | Counter::kInvert};
}

template <class Query>
void add(const std::string& name, Query query) {
  const auto family = [&](const char* varied, double gap) {
    return benchmark::RegisterBenchmark((name + varied).c_str(), time<Query>, query, gap)
        ->ArgNames({"D", "T"})
        ->Unit(benchmark::kMillisecond)
        ->Complexity(benchmark::oN);
  };
  const std::vector<std::int64_t> maxima{32, 64, 128, 256, 512};
  family("/by_D", 0.1)->ArgsProduct({maxima, {4000}});
  family("/by_D_far_apart", 40)->ArgsProduct({maxima, {4000}});
  family("/by_T", 0.1)->ArgsProduct({{64}, {1000, 10'000, 100'000, 1'000'000}});
}

}  // namespace
}  // namespace trellis::bench

int main(int argc, char** argv) {
  using namespace trellis;
  set_threads(1);
  benchmark::Initialize(&argc, argv);
  bench::add("likelihood", [](const Hmm& model, const Series& data) {
    return log_likelihood(semi_markov_chain(model, data));
  });
  bench::add("viterbi", [](const Hmm& model, const Series& data) {
    return viterbi(semi_markov_chain(model, data));
  });
  bench::add("e_step", [](const Hmm& model, const Series& data) {
    return TrainingData(model, data).statistics(model);
  });
  benchmark::RunSpecifiedBenchmarks();
}
