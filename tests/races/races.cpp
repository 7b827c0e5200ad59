// The engine's tasks under ThreadSanitizer. It cannot see how a prebuilt oneTBB synchronises, so
// here each task gets a plain thread, which also makes as many as possible overlap.
#include <cstdlib>
#include <thread>
#include <trellis/semirings/kit/random_chain.hpp>
#include <trellis/semirings/queries.hpp>
#include <vector>

namespace {
bool threaded = false;
}

void trellis::detail::in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::jthread> threads;
  for (std::size_t index = 0; index < count; ++index) {
    threads.emplace_back(task, index);
    if (!threaded) threads.clear();
  }
}

int main() {
  using namespace trellis;
  const kit::RandomChain chain(1, {.steps = 140'000, .states = 5});
  std::vector<std::size_t> lengths(800, 50);
  lengths.insert(lengths.end(), {60'000, 40'000});
  const Batch batch(chain, lengths);
  const auto answers = [&] {
    const auto found = posteriors<native_isa>(batch, Counts::pooled);
    const auto first = [](StepRange /*steps*/, const Table<double>& rows) { return rows(0, 0); };
    const auto add = [](double& sum, double more) { sum += more; };
    return std::tuple(log_likelihood<native_isa>(batch), viterbi<native_isa>(batch),
                      found.probabilities, found.counts[0].transitions,
                      fold_posteriors<native_isa>(batch, Counts::per_sequence, first, add).second);
  };
  const auto alone = answers();
  threaded = true;
  return answers() == alone ? EXIT_SUCCESS : EXIT_FAILURE;
}
