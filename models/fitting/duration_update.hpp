#pragma once

#include <cstddef>
#include <trellis/models/fitting/expectation.hpp>
#include <trellis/models/hmm.hpp>

namespace trellis::detail {

/// Adds what so many paths tell of durations by starting at a node, or by moving between two.
void count_start(DurationCounts& counts, const Stages& stages, std::size_t node, double count);
void count_move(DurationCounts& counts, const Stages& stages, std::size_t from, std::size_t to,
                double count);

/// The M-step for the durations of a model that has them. It is never worse than they were.
Durations updated_durations(const Hmm& model, const DurationCounts& counts);

/// How many numbers that update chooses.
std::size_t free_duration_parameters(const Hmm& model);

/// The model that switches as a plain one does and stays about as long, with durations of the
/// family and the bounds of `shape`.
Hmm with_like_durations(const Hmm& plain, const Durations& shape);

}  // namespace trellis::detail
