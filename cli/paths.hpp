#pragma once

#include <optional>
#include <span>
#include <string>
#include <trellis/batch.hpp>
#include <trellis/path.hpp>
#include <vector>

#include "json.hpp"

namespace trellis::cli {

/// The runs of one state.
std::vector<StepRange> segments(std::span<const State> states);

/// "Fair x60, Loaded x29, ... (7 segments)", on part of a line.
std::string outline(std::span<const State> states, const std::vector<std::string>& names);

/// The runs of steps where two paths differ.
std::vector<StepRange> differences(std::span<const State> a, std::span<const State> b);

/// "3, 27-31, ... (40 steps)", on part of a line.
std::string outline(std::span<const StepRange> runs);

/// A path's posterior probability for people, even where it is below every double.
std::string posterior_text(const RankedPath& path, double log_likelihood);

/// The object {"log_probability", "posterior_probability", "path"}.
void write_path(Json& json, const Path& path, std::optional<double> posterior_probability);

}  // namespace trellis::cli
