#pragma once

#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <trellis/detail/source.hpp>
#include <vector>

namespace trellis::detail {

/// The moves out of one step, by the state moved to, for queries that walk a chain backward. The
/// end of the chain counts as state 0 of one more step, and the final factors as moves into it.
template <std::floating_point Real>
class IncomingArcs {
 public:
  explicit IncomingArcs(const Source<Real>& source) : source_(source) {}

  /// O(arcs), and O(1) if they are the same as last time.
  void load(std::size_t step) {
    const bool last = step + 1 == source_.length();
    if (reusable_ && !last) return;
    reusable_ = !last && source_.constant_transitions();
    if (last) {
      given_.clear();
      for (State state = 0; state < source_.states(step); ++state) {
        given_.push_back({state, 0, source_.final(state)});
      }
    } else {
      source_.fill_arcs(step, given_);
    }
    first_.assign((last ? 1 : source_.states(step + 1)) + 1, 0);
    for (const auto& arc : given_) ++first_[arc.to];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    arcs_.resize(given_.size());
    for (std::size_t i = given_.size(); i-- > 0;) arcs_[--first_[given_[i].to]] = given_[i];
    ++version_;
  }

  /// Changes whenever the arcs may have.
  std::size_t version() const { return version_; }
  std::size_t targets() const { return first_.size() - 1; }
  std::span<const Arc<Real>> all() const { return arcs_; }

  /// The part of `items`, which has one for each of `all()`, that belongs to the arcs into `to`.
  template <class Item>
  std::span<Item> part(std::span<Item> items, std::size_t to) const {
    return items.subspan(first_[to], first_[to + 1] - first_[to]);
  }
  std::span<const Arc<Real>> into(std::size_t to) const { return part(all(), to); }

 private:
  const Source<Real>& source_;
  bool reusable_ = false;
  std::size_t version_ = 0;
  std::vector<Arc<Real>> given_;
  std::vector<Arc<Real>> arcs_;
  std::vector<std::size_t> first_;
};

}  // namespace trellis::detail
