// The C++ side of python_overhead.py. Given a model file and a data file, it answers each line
// "QUERY CALLS" on standard input with the seconds that the fastest of those calls took.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <trellis/models/data_file.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/threads.hpp>

int main(int count, char** arguments) {
  using namespace trellis;
  using Clock = std::chrono::steady_clock;
  if (count != 3) {
    fmt::print(stderr, "usage: {} MODEL DATA\n", arguments[0]);
    return 2;
  }
  set_threads(1);
  const Hmm model = load_model(arguments[1]);
  const DataFile data = load_data(arguments[2], model);
  const auto chain = [&] { return model.chain(data.series()); };
  const std::map<std::string, std::function<void()>> queries{
      {"log_likelihood", [&] { benchmark::DoNotOptimize(log_likelihood(chain())); }},
      {"viterbi", [&] { benchmark::DoNotOptimize(viterbi(chain())); }},
      {"posterior", [&] { benchmark::DoNotOptimize(posterior(chain())); }}};

  std::string name;
  for (int calls = 0; std::cin >> name >> calls;) {
    const auto& query = queries.at(name);
    auto fastest = Clock::duration::max();
    for (int call = 0; call < calls; ++call) {
      const auto start = Clock::now();
      query();
      fastest = std::min(fastest, Clock::now() - start);
    }
    fmt::print("{}\n", std::chrono::duration<double>(fastest).count());
    std::fflush(stdout);
  }
}
