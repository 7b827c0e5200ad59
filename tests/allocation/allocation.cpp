#include <cmath>
#include <cstdlib>
#include <new>
#include <trellis/function_chain.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/catch.hpp"

namespace {

struct Usage {
  std::size_t calls = 0;
  std::size_t bytes = 0;
} usage;

void* counted(std::size_t bytes, std::size_t alignment) {
  ++usage.calls;
  usage.bytes += bytes;
  return std::aligned_alloc(alignment, ((bytes / alignment) + 1) * alignment);
}

}  // namespace

void* operator new(std::size_t bytes) { return counted(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return counted(bytes, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept {
  operator delete(memory);
}

namespace trellis::test {

TEST_CASE("no step allocates, and likelihood and entropy need no memory for more steps") {
  const auto wave = [](std::size_t a, std::size_t b) {
    return std::sin(static_cast<double>((3 * a) + (a * b) + b));
  };
  const auto drifting = [&](std::size_t step, std::size_t from, std::size_t to) {
    return wave(step + from, to);
  };
  const auto check = [&](auto pairwise, std::size_t length) {
    const auto used = [&](auto query, std::size_t steps) {
      usage = {};
      query(FunctionChain(steps, 5, wave, pairwise));
      return usage;
    };
    // Each task has a few allocations of its own, and both lengths have as many tasks.
    const auto check_calls = [&](auto query) {
      CHECK(used(query, length).calls < used(query, length * 3 / 5).calls + 50);
    };
    CHECK(used([](const auto& chain) { log_likelihood(chain); }, length).bytes < 100'000);
    CHECK(used([](const auto& chain) { entropy(chain); }, length).bytes < 100'000);
    check_calls([](const auto& chain) { viterbi(chain); });
    check_calls([](const auto& chain) { expected_counts(chain); });
  };
  check(wave, 1'000'000);
  check(drifting, 500'000);
}

}  // namespace trellis::test
