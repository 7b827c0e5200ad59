#include "paths.hpp"

#include <cmath>

namespace trellis::cli {
namespace {

constexpr std::size_t outlined_runs = 4;

}  // namespace

std::vector<StepRange> segments(std::span<const State> states) {
  std::vector<StepRange> runs;
  for (std::size_t step = 0; step < states.size(); ++step) {
    if (step == 0 || states[step] != states[step - 1]) runs.push_back({step, step});
    ++runs.back().end;
  }
  return runs;
}

std::string outline(std::span<const State> states, const std::vector<std::string>& names) {
  const std::vector<StepRange> runs = segments(states);
  std::string text;
  for (const StepRange run : std::span(runs).first(std::min(runs.size(), outlined_runs))) {
    text += (run.first == 0 ? "" : ", ") + names[states[run.first]];
    if (run.length() > 1) text += fmt::format(" x{}", run.length());
  }
  if (runs.size() > outlined_runs) text += fmt::format(", ... ({} segments)", runs.size());
  return text;
}

std::vector<StepRange> differences(std::span<const State> a, std::span<const State> b) {
  std::vector<StepRange> runs;
  for (std::size_t step = 0; step < std::min(a.size(), b.size()); ++step) {
    if (a[step] == b[step]) continue;
    if (runs.empty() || runs.back().end != step) runs.push_back({step, step});
    ++runs.back().end;
  }
  return runs;
}

std::string outline(std::span<const StepRange> runs) {
  std::string text;
  std::size_t steps = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    steps += runs[index].length();
    if (index >= outlined_runs) continue;
    text += fmt::format("{}{}", index == 0 ? "" : ", ", runs[index].first);
    if (runs[index].length() > 1) text += fmt::format("-{}", runs[index].end - 1);
  }
  if (runs.size() > outlined_runs) text += fmt::format(", ... ({} steps)", steps);
  return runs.empty() ? "none" : text;
}

std::string posterior_text(const RankedPath& path, double log_likelihood) {
  return std::isnormal(path.posterior_probability)
             ? decimal(path.posterior_probability)
             : from_log(path.log_probability - log_likelihood);
}

void write_path(Json& json, const Path& path, std::optional<double> posterior_probability) {
  json.object([&] {
    json.field("log_probability", path.log_probability);
    if (posterior_probability) json.field("posterior_probability", *posterior_probability);
    json.field("path", path.states);
  });
}

}  // namespace trellis::cli
