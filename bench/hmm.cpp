// Each query on a Gaussian HMM, emissions included, beside the plain loops of plain.hpp.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <trellis/models/hmm.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>
#include <vector>

#include "plain.hpp"
#include "workload.hpp"

namespace trellis::bench {
namespace {

Workload workload_of(const benchmark::State& timer) {
  return Workload(timer.range(0), timer.range(1), timer.range(2));
}

template <class Function>
void time(benchmark::State& timer, const Workload& work, Function function) {
  while (timer.KeepRunning()) benchmark::DoNotOptimize(function());
  using benchmark::Counter;
  timer.counters["per_step"] = {static_cast<double>(work.data.size()),
                                Counter::kIsIterationInvariantRate | Counter::kInvert};
}

/// The time includes checking the data and making the batch.
template <class Query>
void engine(benchmark::State& timer, Query query) {
  const Workload work = workload_of(timer);
  const Hmm model = work.model();
  time(timer, work, [&] { return query(model.batch(work.data, work.lengths)); });
}

void plain(benchmark::State& timer, bool decoding) {
  const Workload work = workload_of(timer);
  PlainHmm model(work.initial, work.transition.entries(), work.mean, work.sd);
  std::vector<State> path;
  const auto last_score = [&] {
    double score = 0;
    for (std::size_t first = 0; first < work.data.size(); first += work.lengths[0]) {
      const auto series = std::span(work.data).subspan(first, work.lengths[0]);
      benchmark::DoNotOptimize(score = decoding ? model.viterbi(series, path)
                                                : model.log_likelihood(series));
    }
    return score;
  };
  const auto batch = work.model().batch(work.data, work.lengths);
  const double wanted =
      decoding ? viterbi(batch).back().log_probability : log_likelihood(batch).back();
  if (std::abs((last_score() / wanted) - 1) > 1e-10) timer.SkipWithError("the answers differ");
  time(timer, work, last_score);
}

void workloads(benchmark::internal::Benchmark* family) {
  family->ArgNames({"K", "T", "sequences"})->Unit(benchmark::kMicrosecond);
  for (const int states : {2, 4, 7, 16, 23, 64, 256}) family->Args({states, 100'000, 1});
  family->Args({8, 50, 2000});
  for (const int states : {4, 16, 64}) family->Args({states, 1000, 1});
  family->Args({4, 100, 1});
}

BENCHMARK_CAPTURE(plain, likelihood, false)->Apply(workloads);
BENCHMARK_CAPTURE(plain, viterbi, true)->Apply(workloads);
BENCHMARK_CAPTURE(engine, likelihood, [](const auto& batch) { return log_likelihood(batch); })
    -> Apply(workloads);
BENCHMARK_CAPTURE(engine, viterbi, [](const auto& batch) { return viterbi(batch); })
    -> Apply(workloads);
BENCHMARK_CAPTURE(engine, log_sum_exp, [](const auto& batch) {
  return total<Isa::dispatched>(LogSumExp{}, batch);
}) -> Apply(workloads);
BENCHMARK_CAPTURE(engine, entropy, [](const auto& batch) { return entropy(batch); })
    -> Apply(workloads);
BENCHMARK_CAPTURE(engine, counts, [](const auto& batch) {
  return posteriors(batch, Counts::pooled);
}) -> Apply(workloads);
BENCHMARK_CAPTURE(engine, best_1000, [](const auto& batch) { return n_best(batch[0], 1000); })
    -> ArgNames({"K", "T", "sequences"}) -> Unit(benchmark::kMicrosecond)
        -> ArgsProduct({{4, 16, 64}, {1000}, {1}});

}  // namespace
}  // namespace trellis::bench

int main(int argc, char** argv) {
  trellis::set_threads(1);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
