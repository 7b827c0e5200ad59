#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/semirings/detail/best_move.hpp>
#include <vector>

namespace trellis::detail {

/// The best paths into the newest states, as a tree that reaches back to where they merge. Each
/// node counts its living children and dies once, so a step costs amortised O(K).
class Survivors {
 public:
  /// How many steps are not yet settled.
  std::size_t depth() const { return rows_.size() - oldest_; }

  /// Adds a step, which has a state that is not zero.
  void grow(std::span<const BestMove<>::Value> message) {
    const std::size_t first = nodes_.size();
    const bool rooted = depth() == 0;
    const std::size_t parents = rooted ? 0 : rows_.back().first;
    Row row{first, 0, 0};
    nodes_.resize(first + message.size());
    for (State state = 0; state < message.size(); ++state) {
      if (message[state].score == -infinity<double>) continue;
      row.toggle(state, 1);
      nodes_[first + state].alive = true;
      if (rooted) continue;
      nodes_[first + state].parent = static_cast<State>(message[state].from);
      ++nodes_[parents + nodes_[first + state].parent].children;
    }
    for (State state = 0; !rooted && parents + state < first; ++state) prune(state);
    rows_.push_back(row);
  }

  /// Appends the states that all survivors now share, oldest first, and forgets their steps.
  void settle(std::vector<State>& states) {
    for (; depth() > 0 && rows_[oldest_].living == 1; ++oldest_) {
      states.push_back(rows_[oldest_].living_xor);
    }
    if (oldest_ > depth()) compact();
  }

  /// The unsettled part of the survivor that ends in `state`.
  std::vector<State> trace(State state) const {
    std::vector<State> states(depth());
    for (std::size_t offset = depth(); offset-- > 0;) {
      states[offset] = state;
      state = nodes_[rows_[oldest_ + offset].first + state].parent;
    }
    return states;
  }

 private:
  struct Node {
    State parent = 0;
    State children = 0;
    bool alive = false;
  };

  struct Row {
    std::size_t first;  ///< Where its nodes start.
    int living;
    State living_xor;  ///< The state itself, once only one is left.

    void toggle(State state, int change) {
      living += change;
      living_xor ^= state;
    }
  };

  /// Kills a state of the last row if it has no children, and then each ancestor left without.
  void prune(State state) {
    for (std::size_t row = rows_.size() - 1;; --row) {
      Node& node = nodes_[rows_[row].first + state];
      if (!node.alive || node.children > 0) return;
      node.alive = false;
      rows_[row].toggle(state, -1);
      if (row == oldest_) return;
      state = node.parent;
      --nodes_[rows_[row - 1].first + state].children;
    }
  }

  void compact() {
    const std::size_t dropped = depth() == 0 ? nodes_.size() : rows_[oldest_].first;
    nodes_.erase(nodes_.begin(), nodes_.begin() + static_cast<std::ptrdiff_t>(dropped));
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(oldest_));
    for (Row& row : rows_) row.first -= dropped;
    oldest_ = 0;
  }

  std::vector<Node> nodes_;
  std::vector<Row> rows_;
  std::size_t oldest_ = 0;
};

}  // namespace trellis::detail
