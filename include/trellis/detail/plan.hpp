#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <trellis/batch.hpp>
#include <trellis/detail/window.hpp>
#include <utility>
#include <vector>

// How work is split into lanes and tasks. It depends on the input and the register width alone, so
// the number of threads never changes a result.
namespace trellis::detail {

inline constexpr std::size_t most_tasks = 32;

/// The most memory that one thread's forward messages may take before it turns to checkpoints.
inline constexpr std::size_t message_budget = std::size_t{32} << 20U;

/// The most that they may take for a group of pieces, which must be long beside their margins.
inline constexpr std::size_t piece_budget = 4 * message_budget;

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

struct Planner {
  std::size_t lanes;
  std::size_t states;
  bool cuttable;
  /// What a pass keeps for each step of a group, if it comes back over its forward messages. Such a
  /// pass needs a margin after each piece too.
  std::size_t kept_bytes;
  /// Whether the transitions are too many for the cache, which one sweep alone then waits on.
  bool outgrows_cache;

  /// How many tasks so many steps are worth: each takes a tenth of a millisecond or more.
  std::size_t tasks_for(std::size_t steps) const {
    return std::clamp<std::size_t>(steps / divide_up(2'000'000, (states + 40) * states), 1,
                                   most_tasks);
  }

  /// Sorts the sequences, and groups those of like length where running them side by side pays.
  std::vector<Group> groups(std::vector<Window>& sequences) const {
    const auto length = [](const Window& window) { return window.whole.length(); };
    const auto order = [&](const Window& window) {
      return std::pair(~length(window), window.sequence);
    };
    if (!std::ranges::is_sorted(sequences, {}, order)) std::ranges::sort(sequences, {}, order);
    const std::size_t packs_alone = (states / lanes) + 3;  // Waiting for the last step costs some.
    std::vector<Group> found;
    for (Group rest = sequences; !rest.empty(); rest = rest.subspan(found.back().size())) {
      const Group group = rest.first(std::min(lanes, rest.size()));
      const std::size_t longest = length(group[0]);
      const bool pays = steps_in(group) * packs_alone >= longest * states;
      const bool better_cut = cuttable && longest > (group.size() < lanes ? 256 : 2048) * lanes;
      found.push_back(group.first(pays && !better_cut && fits(longest) ? group.size() : 1));
    }
    return found;
  }

  /// Deals the groups out to tasks of about equal size.
  std::vector<std::span<const Group>> tasks(std::span<const Group> groups,
                                            std::size_t steps) const {
    const std::size_t share = divide_up(steps, tasks_for(steps));
    std::vector<std::span<const Group>> found;
    for (; !groups.empty(); groups = groups.subspan(found.back().size())) {
      std::size_t count = 0;
      for (std::size_t taken = 0; count < groups.size() && taken < share; ++count) {
        taken += steps_in(groups[count]);
      }
      found.push_back(groups.first(count));
    }
    return found;
  }

  /// Whether to try pieces on the bet that the chain forgets its start within `memory` steps.
  bool worth_cutting(std::size_t length, std::size_t memory) const {
    const std::size_t thrift =
        kept_bytes > 0 ? (outgrows_cache ? 4 : 16) : (outgrows_cache ? 2 : 12);
    // A step of a group takes about as long as so many of one sweep, which waits on itself.
    const std::size_t cost = std::min(lanes, std::max<std::size_t>(states / 2, 2));
    return cuttable && thrift * cost * memory <= length && length * states >= 8192 &&
           8 * memory * kept_bytes <= piece_budget;
  }

  /// Wider than the memory that a trial showed, as more seams have more chances to fail.
  std::size_t margin_for(std::size_t memory) const {
    return kept_bytes > 0 ? 16 + memory + (memory / 2) : 2 * memory;
  }

  /// How many pieces to cut so many steps into, each with this margin: a whole number of groups.
  /// Messages that are kept should stay in the cache.
  std::size_t pieces(std::size_t steps, std::size_t margin) const {
    std::size_t length = 32 * margin;
    if (kept_bytes > 0) {
      constexpr std::size_t cached = std::size_t{4} << 20U;
      length = std::clamp(cached / kept_bytes, 8 * margin, length);
      length = std::min(length, (piece_budget / kept_bytes) - margin);
    }
    const std::size_t groups = divide_up(steps, lanes * length);
    return lanes * (groups > 1 ? groups + (groups % 2) : 1);  // An even number shares out better.
  }

  /// Piece `index` of `count` that cover `steps`.
  Window piece(const Window& sequence, StepRange steps, std::size_t index, std::size_t count,
               std::size_t margin) const {
    const auto edge = [&](std::size_t i) {
      return steps.first + (i * (steps.length() / count)) + std::min(i, steps.length() % count);
    };
    const StepRange whole = sequence.whole;
    const StepRange kept{edge(index), edge(index + 1)};
    const StepRange swept{kept.first - std::min(margin, kept.first - whole.first),
                          std::min(kept.end + (kept_bytes > 0 ? margin : 0), whole.end)};
    return {sequence.sequence, whole, swept, kept};
  }

 private:
  bool fits(std::size_t steps) const { return steps * kept_bytes <= message_budget; }

  static std::size_t steps_in(Group group) {
    std::size_t steps = 0;
    for (const Window& window : group) steps += window.whole.length();
    return steps;
  }
};

}  // namespace trellis::detail
