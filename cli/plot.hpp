#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input.hpp"

namespace trellis::cli {

/// A state for every step of the data, with the sequences end to end. Any number that is no state
/// stands for none.
struct Track {
  std::string name;
  std::vector<State> states;

  /// Adds a sequence's path, which is empty if the sequence is impossible.
  void append(std::span<const State> path, std::size_t steps);
};

/// The track of the paths that `viterbi` gave.
Track viterbi_track(const Input& input, std::span<const Path> paths);

/// The track of states that are known at some steps.
Track track_of(std::string name, std::span<const std::optional<State>> states);

/// `--plot FILE`.
void declare_plot(Arguments& arguments, std::string& path);

/// Draws the data, a strip for each track and the posteriors as SVG, to a file or to "-". The first
/// track is the Viterbi path. The size does not grow with the number of steps or states.
void write_plot(const std::string& path, const Input& input, std::span<const Track> tracks,
                const Table<double>& posteriors);

}  // namespace trellis::cli
