#pragma once

#include <cstddef>
#include <trellis/chain.hpp>
#include <trellis/models/emission.hpp>
#include <vector>

namespace trellis::detail {

/// A rough guess of the state at each step, for the start with this number. Start 0 is k-means on
/// the observations. Later ones take turns to cluster local averages and local spreads too, since
/// states may differ only there, and to use centres that are left where they were drawn.
std::vector<State> cluster_steps(const Emission& emission, const Series& series, std::size_t start,
                                 Random& random);

/// The same for a left-to-right model: each sequence is cut into one stretch for each state, of
/// equal lengths for start 0.
std::vector<State> cut_sequences(const std::vector<std::size_t>& lengths, std::size_t states,
                                 std::size_t start, Random& random);

}  // namespace trellis::detail
