#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <trellis/path.hpp>
#include <trellis/semirings/kit/enumerate.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <vector>

namespace trellis::test {

/// Every feasible path of a small chain with its probability, best first, using no recurrence.
struct Oracle {
  std::vector<RankedPath> paths;
  double log_likelihood = -infinity<double>;

  template <Chain C>
  explicit Oracle(const C& chain) {
    kit::for_each_path(chain, [&](std::span<const State> states) {
      const double score = kit::path_value(MaxPlus<>{}, chain, states);
      if (score > -infinity<double>) paths.push_back({{{states.begin(), states.end()}, score}, 0});
    });
    rank();
  }

  /// From the paths of a model, listed by its own definition.
  explicit Oracle(const std::vector<Path>& listed) {
    for (const Path& path : listed) {
      if (path.log_probability > -infinity<double>) paths.push_back({path, 0});
    }
    rank();
  }

  void rank() {
    if (paths.empty()) return;
    std::ranges::stable_sort(paths, std::greater{}, &Path::log_probability);
    const double best = paths.front().log_probability;
    double sum = 0;
    for (auto& path : paths)
      sum += path.posterior_probability = std::exp(path.log_probability - best);
    for (auto& path : paths) path.posterior_probability /= sum;
    log_likelihood = best + std::log(sum);
  }

  /// The posterior mean of a function of the path.
  template <class Function>
  double mean(Function function) const {
    double sum = 0;
    for (const auto& path : paths) sum += path.posterior_probability * function(path);
    return sum;
  }

  double entropy() const {
    return mean(
        [](const RankedPath& path) { return -std::log(max(path.posterior_probability, 1e-300)); });
  }
};

}  // namespace trellis::test
