#pragma once

#include <cmath>
#include <cstddef>
#include <trellis/path.hpp>
#include <trellis/semirings/detail/label_search.hpp>
#include <trellis/semirings/path_score.hpp>
#include <trellis/semirings/queries.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// A label sequence, with its best path. The probabilities are those of that one path.
struct LabelledPath : RankedPath {
  std::vector<State> labels;
};

/// The n best distinct sequences of `labels[state]`, each scored by its best path, or all the
/// feasible ones if there are fewer. Each costs at most one sweep, however many paths share it.
/// Throws InvalidInput unless there is a label for each state.
template <Isa isa = fastest_isa, Chain C>
std::vector<LabelledPath> n_best_labels(const C& chain, const std::vector<State>& labels,
                                        std::size_t n) {
  const auto source = detail::source_of<double>(chain);
  if (labels.size() != most_states(chain)) {
    throw InvalidInput("there are {} labels, but the chain has {} states", labels.size(),
                       most_states(chain));
  }
  const Path best = viterbi<isa>(chain);
  if (best.states.empty()) return {};
  const double share = detail::feasible_log_posterior<isa>(chain, best.states);
  std::vector<LabelledPath> paths;
  for (auto& found :
       detail::LabelSearch(source, forward<isa>(MaxPlus<>{}, chain).relative, labels).best(n)) {
    LabelledPath& path = paths.emplace_back();
    for (const State state : found.states) path.labels.push_back(labels[state]);
    path.states = std::move(found.states);
    path.log_probability = best.log_probability - found.loss;
    path.posterior_probability = std::exp(share - found.loss);
  }
  return paths;
}

}  // namespace trellis
