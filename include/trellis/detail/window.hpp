#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <trellis/batch.hpp>

namespace trellis::detail {

/// The work of one lane: a whole sequence, or a piece of a long one with a margin around it.
struct Window {
  std::size_t sequence;  ///< Its index in the batch.
  StepRange whole;       ///< The steps of that sequence.
  StepRange swept;       ///< The steps to run over.
  StepRange kept;        ///< The steps that this window answers for.

  static Window over(std::size_t index, StepRange steps) { return {index, steps, steps, steps}; }

  bool is_first_piece() const { return kept.first == whole.first; }
  bool is_last_piece() const { return kept.end == whole.end; }
};

/// Windows that run side by side, each starting at offset zero.
using Group = std::span<const Window>;

/// Spare lanes repeat the last window.
inline const Window& window_in(Group group, std::size_t lane) {
  return group[std::min(lane, group.size() - 1)];
}

/// The offsets that some window answers for.
inline StepRange kept_offsets(Group group) {
  StepRange offsets{group[0].swept.length(), 0};
  for (const Window& window : group) {
    offsets.first = std::min(offsets.first, window.kept.first - window.swept.first);
    offsets.end = std::max(offsets.end, window.kept.end - window.swept.first);
  }
  return offsets;
}

inline std::size_t longest(Group group) {
  std::size_t length = 0;
  for (const Window& window : group) length = std::max(length, window.swept.length());
  return length;
}

}  // namespace trellis::detail
