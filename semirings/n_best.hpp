#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <trellis/adaptor.hpp>
#include <trellis/messages.hpp>
#include <trellis/path.hpp>
#include <trellis/semirings/detail/path_search.hpp>
#include <trellis/semirings/queries.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace trellis {

/// Gives the feasible paths of a chain one at a time, best first, starting with the Viterbi path.
/// After three sweeps, each takes O(T) time and memory.
template <ChainHolder C, Isa isa = fastest_isa>
class PathFinder {
  using Base = std::remove_cvref_t<C>;
  using Real = ChainReal<Base>;

 public:
  explicit PathFinder(C chain) : chain_(std::forward<C>(chain)), source_(chain_) {
    Path best = viterbi<isa>(chain_);
    if (best.states.empty()) return;
    const double share = detail::feasible_log_posterior<isa>(chain_, best.states);
    search_.emplace(source_, forward<isa>(MaxPlus<Real>{}, chain_).relative, std::move(best),
                    share);
  }

  /// Nothing once the paths have run out.
  std::optional<RankedPath> next() { return search_ ? search_->next() : std::nullopt; }

 private:
  C chain_;
  detail::SourceOf<Real, Base> source_;
  std::optional<detail::PathSearch<Real>> search_;
};

/// The n best paths, or all the feasible ones if there are fewer. Tied paths are separate entries.
/// `between()`, if given, is called after each, and may throw to stop.
template <Isa isa = fastest_isa, Chain C>
std::vector<RankedPath> n_best(const C& chain, std::size_t n,
                               const std::function<void()>& between = {}) {
  PathFinder<const C&, isa> finder(chain);
  std::vector<RankedPath> paths;
  while (paths.size() < n) {
    auto path = finder.next();
    if (!path) break;
    paths.push_back(std::move(*path));
    if (between) between();
  }
  return paths;
}

}  // namespace trellis
