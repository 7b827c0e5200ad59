#pragma once

#include <algorithm>
#include <cstddef>
#include <trellis/batch.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/path.hpp>
#include <trellis/semirings/k_best.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/total.hpp>
#include <trellis/traceback.hpp>
#include <utility>
#include <vector>

namespace trellis {
namespace detail {

inline std::vector<Path> paths_of(const KBest<>::Value& entries) {
  std::vector<Path> paths;
  paths.reserve(entries.size());
  for (const auto& entry : entries) paths.push_back({entry.trail.states(), entry.score});
  return paths;
}

/// Puts `best` first. Among ties, or by rounding, it may have come later or missed the list.
inline void lead_with(Path best, std::vector<Path>& paths) {
  if (paths.empty()) return;
  const auto place = std::ranges::find(paths.begin(), paths.end() - 1, best.states, &Path::states);
  std::rotate(paths.begin(), place, place + 1);
  for (Path& path : paths) path.log_probability = min(path.log_probability, best.log_probability);
  paths.front() = std::move(best);
}

/// `list_of(sequence)` refers to that sequence's paths.
template <Isa isa, class ListOf>
void lead_with_viterbi(const Source<double>& source, ListOf list_of) {
  auto best = run<isa>(TracebackJob<MaxPlus<>>{{}, source});
  for (std::size_t i = 0; i < best.size(); ++i) {
    lead_with({std::move(best[i].states), best[i].value}, list_of(i));
  }
}

}  // namespace detail

/// The k best paths by the k-best semiring, or all the feasible ones if there are fewer, starting
/// with the Viterbi path. O(T K^2 k) time; `n_best` is the quicker way to the same scores.
template <Isa isa = fastest_isa, ChainOrBatch Input>
auto k_best(const Input& input, std::size_t k) {
  const auto source = detail::source_of<double>(input);
  std::vector<std::vector<Path>> lists;
  for (const auto& entries : detail::run<Isa::scalar>(detail::TotalJob<KBest<>>{{k}, source})) {
    lists.push_back(detail::paths_of(entries));
  }
  detail::lead_with_viterbi<isa>(source,
                                 [&](std::size_t sequence) -> auto& { return lists[sequence]; });
  return detail::answer<Input>(std::move(lists));
}

}  // namespace trellis
