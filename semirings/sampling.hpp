#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <trellis/path.hpp>
#include <trellis/semirings/detail/backward_kernel.hpp>
#include <trellis/semirings/path_score.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// The most states, paths times steps, that one call may draw.
inline constexpr std::size_t sample_limit = 1'000'000'000;

namespace detail {

/// The number at `index` in the SplitMix64 sequence that starts from `key`.
constexpr std::uint64_t split_mix(std::uint64_t key, std::uint64_t index) {
  std::uint64_t bits = key + ((index + 1) * 0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// The seed of the sequence of a batch that starts at `step`.
constexpr std::uint64_t seed_from_step(std::uint64_t seed, std::size_t step) {
  return step == 0 ? seed : split_mix(seed, step);
}

/// Draws all the paths side by side, so that those in the same state share one distribution.
class PathSampler {
 public:
  PathSampler(const Source<double>& source, Table<Scaled<>> messages)
      : length_(messages.rows()),
        ready_at_(messages.columns(), length_),
        kernel_(source, std::move(messages)) {}

  Table<State> draw(std::size_t count, std::uint64_t seed) {
    Table<State> paths(count, length_);
    std::vector<std::uint64_t> keys(count);
    for (std::size_t path = 0; path < count; ++path)
      keys[path] = split_mix(split_mix(seed, 0), path);
    std::vector<State> states(count, 0);
    for (std::size_t step = length_; step-- > 0;) {
      kernel_.load(step);
      cumulative_.resize(kernel_.arcs().all().size());
      for (std::size_t path = 0; path < count; ++path) {
        paths(path, step) = states[path] = before(step, states[path], split_mix(keys[path], step));
      }
    }
    return paths;
  }

 private:
  State before(std::size_t step, State to, std::uint64_t bits) {
    const auto sums = kernel_.arcs().part(std::span(cumulative_), to);
    if (std::exchange(ready_at_[to], step) != step) {
      kernel_.probabilities(to, sums);
      std::partial_sum(sums.begin(), sums.end(), sums.begin());
    }
    // Above zero and at most the last sum, so the first sum to reach it has a share of its own.
    const double wanted = static_cast<double>((bits >> 11) + 1) * 0x1p-53 * sums.back();
    std::size_t first = 0;
    for (std::size_t size = sums.size(); size > 1; size -= size / 2) {
      first += sums[first + (size / 2) - 1] < wanted ? size / 2 : 0;
    }
    return kernel_.arcs().into(to)[first].from;
  }

  std::size_t length_;
  std::vector<std::size_t> ready_at_;  ///< For each state, the step that its sums are for.
  BackwardKernel kernel_;
  std::vector<double> cumulative_;
};

}  // namespace detail

/// Independent draws from the posterior over paths, one in each row. A row depends only on the
/// chain, the seed and its index. After one sweep, a path costs O(T log K), and the paths together
/// at most one more sweep. Throws ImpossibleSequence, and InvalidInput past `sample_limit`.
template <Isa isa = fastest_isa, Chain C>
Table<State> sample_paths(const C& chain, std::size_t count, std::uint64_t seed = 1) {
  const auto source = detail::source_of<double>(chain);
  if (count > sample_limit / chain.length()) {
    throw InvalidInput("{} paths of {} steps are too many; one call draws at most {} states", count,
                       chain.length(), sample_limit);
  }
  return detail::PathSampler(source, detail::possible_messages<isa>(chain)).draw(count, seed);
}

/// Each row as a path with its joint and posterior probability, for one sweep in all and O(T) for
/// each. Throws InvalidInput if a row is not a path of the chain.
template <Isa isa = fastest_isa, Chain C>
std::vector<RankedPath> score_paths(const C& chain, const Table<State>& paths) {
  std::vector<RankedPath> scored;
  std::span<const State> reference;
  double log_total = 0;
  for (std::size_t row = 0; row < paths.rows(); ++row) {
    const auto states = paths.row(row);
    scored.push_back({{{states.begin(), states.end()}, path_score(chain, states)}, 0});
    if (scored.back().log_probability == -infinity<double>) continue;
    if (reference.empty()) {
      reference = states;
      log_total = log_likelihood<isa>(detail::RelativeToPath(chain, reference));
    }
    const double score = path_score(detail::RelativeToPath(chain, reference), states);
    scored.back().posterior_probability = std::exp(std::min(score - log_total, 0.0));
  }
  return scored;
}

}  // namespace trellis
