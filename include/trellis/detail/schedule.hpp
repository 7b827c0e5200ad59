#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/seams.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/window.hpp>
#include <vector>

namespace trellis::detail {

/// Does a query's work on a group of windows, and says whether the seams held.
using RunGroup = std::function<bool(Group)>;

struct Cutting {
  std::size_t lanes;
  bool looks_ahead;  ///< Whether a piece needs a margin after it too.
};

/// Runs a long sequence as overlapping pieces. Each starts from nothing, on the bet that the chain
/// forgets its start within `memory` steps. The first pieces are short, to lose that bet cheaply,
/// and the rest get twice the margin. Returns how many steps it ran up to the first seam that
/// failed, or nothing if they all held.
inline std::optional<std::size_t> run_pieces(const Window& sequence, Cutting cutting,
                                             std::size_t memory, const RunGroup& run) {
  const auto divide_up = [](std::size_t a, std::size_t b) { return (a + b - 1) / b; };
  const StepRange whole = sequence.whole;
  std::vector<Window> group;
  std::size_t margin = memory;
  std::size_t length = memory;
  for (std::size_t at = whole.first; at < whole.end;) {
    for (group.clear(); group.size() < cutting.lanes && at < whole.end;) {
      const StepRange kept{at, std::min(at + length, whole.end)};
      const StepRange swept{at - std::min(margin, at - whole.first),
                            std::min(kept.end + (cutting.looks_ahead ? margin : 0), whole.end)};
      group.push_back({sequence.sequence, whole, swept, kept});
      at = kept.end;
    }
    if (!run(group)) return at - whole.first;
    margin = 2 * memory;
    // A pass that looks ahead keeps its messages, which should stay in the cache.
    const std::size_t share = divide_up(whole.end - at, cutting.lanes);
    const std::size_t rounds = divide_up(share, margin * (cutting.looks_ahead ? 16 : 64));
    length = divide_up(share, std::max<std::size_t>(rounds, 1));
  }
  return std::nullopt;
}

/// Tries ever longer margins, while they and the work lost so far are small beside the sequence.
inline bool run_cut(const Window& sequence, Cutting cutting, const RunGroup& run) {
  const std::size_t length = sequence.whole.length();
  std::size_t lost = 0;
  for (std::size_t memory = 16; 12 * cutting.lanes * memory <= length && lost <= length;
       memory *= 2) {
    const auto failure = run_pieces(sequence, cutting, memory, run);
    if (!failure) return true;
    lost += *failure;
  }
  return false;
}

/// Runs sequences of like length side by side where that pays, and the others one by one.
inline void run_whole(std::vector<Window>& sequences, std::size_t lanes, std::size_t states,
                      const RunGroup& together, const RunGroup& alone) {
  std::ranges::stable_sort(sequences, std::greater{},
                           [](const Window& window) { return window.whole.length(); });
  const std::size_t packs_alone = (states / lanes) + 3;  // Waiting for the last step costs some.
  for (Group rest = sequences; !rest.empty();) {
    Group group = rest.first(std::min(lanes, rest.size()));
    std::size_t steps = 0;
    for (const Window& window : group) steps += window.whole.length();
    if (group.size() > 1 && steps * packs_alone >= longest(group) * states) {
      together(group);
    } else {
      alone(group = group.first(1));
    }
    rest = rest.subspan(group.size());
  }
}

/// Runs a query over every sequence of the source, choosing the layout for each. `Pass<Layout>` is
/// made from (semiring, source, output) and has `bool run(Group)` and `looks_ahead`. The choice
/// depends on the input alone.
template <template <class> class Pass, Isa isa, Semiring S, class Output>
void schedule(const S& semiring, const Source<RealOf<S>>& source, Output& output) {
  const auto on_demand = [&](auto& pass) -> RunGroup {
    return [&](Group group) {
      if (!pass) pass.emplace(semiring, source, output);
      return pass->run(group);
    };
  };
  std::optional<Pass<SingleLayout<S, isa>>> single;
  const RunGroup alone = on_demand(single);
  std::vector<Window> sequences;
  sequences.reserve(source.sequences().size());
  for (const StepRange steps : source.sequences()) {
    sequences.push_back(Window::over(sequences.size(), steps));
  }
  if constexpr (Vectorisable<S, isa>) {
    if (source.constant_transitions() && time_invariant(semiring)) {
      using L = Layout<S, isa, Across::sequences>;
      std::optional<Pass<L>> several;
      const RunGroup together = on_demand(several);
      if constexpr (Cuttable<S>) {
        std::erase_if(sequences, [&](const Window& sequence) {
          return run_cut(sequence, {L::sequences, Pass<L>::looks_ahead}, together);
        });
      }
      return run_whole(sequences, L::sequences, source.states(0), together, alone);
    }
  }
  for (const Window& sequence : sequences) alone({&sequence, 1});
}

}  // namespace trellis::detail
