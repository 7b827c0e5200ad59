#pragma once

#include <memory>
#include <optional>
#include <range/v3/view/facade.hpp>
#include <trellis/semirings/n_best.hpp>
#include <utility>

namespace trellis {

/// A single-pass range-v3 view of RankedPath. Its copies share their position.
template <ChainHolder C, Isa isa>
class PathsView : public ranges::view_facade<PathsView<C, isa>, ranges::finite> {
 public:
  PathsView() = default;
  explicit PathsView(C chain) : state_(std::make_shared<Position>(std::forward<C>(chain))) {}

 private:
  friend ranges::range_access;

  struct Position {
    explicit Position(C chain) : finder(std::forward<C>(chain)), path(finder.next()) {}

    PathFinder<C, isa> finder;
    std::optional<RankedPath> path;
  };

  struct Cursor {
    std::shared_ptr<Position> position;

    const RankedPath& read() const { return *position->path; }
    void next() { position->path = position->finder.next(); }
    bool equal(ranges::default_sentinel_t /*end*/) const { return !position->path; }
  };

  Cursor begin_cursor() const { return {state_}; }

  std::shared_ptr<Position> state_;
};

/// All feasible paths, best first and found on demand: `paths(chain) | ranges::views::take(100)`.
/// The view refers to a named chain and takes over a temporary one.
template <Isa isa = fastest_isa, ChainHolder C>
PathsView<C, isa> paths(C&& chain) {
  return PathsView<C, isa>(std::forward<C>(chain));
}

}  // namespace trellis
