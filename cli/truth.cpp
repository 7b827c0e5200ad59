#include "truth.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace trellis::cli {
namespace {

/// The steps of `data` in the order in which `truth` gives their states.
std::vector<std::size_t> matching_steps(const DataFile& truth, const Input& input,
                                        const std::string& path) {
  const DataFile& data = input.data;
  if (truth.series().rows() != data.series().rows()) {
    throw InvalidInput("{} has {}, but the data have {}; write NA where a state is unknown", path,
                       counted(truth.series().rows(), "state"),
                       counted(data.series().rows(), "step"));
  }
  std::vector<std::size_t> steps;
  if (truth.lengths().size() == 1) {
    steps.resize(data.series().rows());
    std::iota(steps.begin(), steps.end(), 0);
    std::ranges::sort(steps, {}, [&](std::size_t step) { return data.line(step); });
    return steps;
  }
  std::unordered_map<std::string_view, StepRange> sequences;
  for (std::size_t index = 0; index < input.batch.size(); ++index) {
    sequences.emplace(data.sequence_names()[index], input.batch.sequences()[index]);
  }
  for (std::size_t index = 0; index < truth.lengths().size(); ++index) {
    const StepRange range = sequences[truth.sequence_names()[index]];
    if (range.length() != truth.lengths()[index]) {
      throw InvalidInput("{}: sequence \"{}\" has {} here, but {} in the data", path,
                         truth.sequence_names()[index], counted(truth.lengths()[index], "step"),
                         range.length());
    }
    for (std::size_t step = range.first; step < range.end; ++step) steps.push_back(step);
  }
  return steps;
}

}  // namespace

std::vector<std::optional<State>> read_truth(const std::string& path, const std::string& column,
                                             const Input& input) {
  const DataFile truth =
      load_data(path, {.alphabets = {Alphabet{input.model.state_names()}}, .holds_states = true},
                {.columns = column.empty() ? std::vector<std::string>{} : std::vector{column}});
  warn(truth.warnings());
  const std::vector<std::size_t> steps = matching_steps(truth, input, path);
  std::vector<std::optional<State>> states(steps.size());
  for (std::size_t row = 0; row < steps.size(); ++row) {
    const double state = truth.series()(row);
    if (!is_missing(state)) states[steps[row]] = static_cast<State>(state);
  }
  return states;
}

}  // namespace trellis::cli
