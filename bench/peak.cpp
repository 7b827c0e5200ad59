// Prints how many double multiply-adds one core does in a nanosecond, with nothing else to do.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <trellis/lanes.hpp>

int main() {
  using N = trellis::Lanes<double, trellis::native_isa>;
  constexpr std::size_t sums = 12;
  constexpr std::size_t rounds = 2'000'000;
  double best = 0;
  for (int trial = 0; trial < 20; ++trial) {
    double seed = 0.5;
    benchmark::DoNotOptimize(seed);
    std::array<N, sums> values;
    for (std::size_t i = 0; i < sums; ++i) values[i] = seed * static_cast<double>(i);
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (N& value : values) value = multiply_add(value, N(seed), N(seed));
    }
    N total = 0;
    for (const N value : values) total += value;
    benchmark::DoNotOptimize(total);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    best = trellis::max(best, rounds * sums * trellis::width_of<N> / time.count());
  }
  fmt::print("{:.1f}\n", best);
}
