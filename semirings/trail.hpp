#pragma once

#include <memory>
#include <trellis/chain.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// An immutable sequence of states. Joining two takes constant time, as they share their parts.
class Trail {
 public:
  Trail() = default;
  explicit Trail(State state) : node_(std::make_shared<Node>(state, nullptr, nullptr)) {}

  friend Trail operator+(const Trail& a, const Trail& b) {
    if (!a.node_) return b;
    if (!b.node_) return a;
    Trail joined;
    joined.node_ = std::make_shared<Node>(0, a.node_, b.node_);
    return joined;
  }

  std::vector<State> states() const {
    std::vector<State> found;
    std::vector<const Node*> pending;
    if (node_) pending.push_back(node_.get());
    while (!pending.empty()) {
      const Node* const node = pending.back();
      pending.pop_back();
      if (node->first) {
        pending.insert(pending.end(), {node->second.get(), node->first.get()});
      } else {
        found.push_back(node->state);
      }
    }
    return found;
  }

 private:
  /// One state, or two parts.
  struct Node {
    State state;
    std::shared_ptr<Node> first;
    std::shared_ptr<Node> second;

    Node(State leaf, std::shared_ptr<Node> left, std::shared_ptr<Node> right)
        : state(leaf), first(std::move(left)), second(std::move(right)) {}

    /// Lets go of the parts in a loop: recursion would overflow the stack on a long path.
    ~Node() {
      std::vector<std::shared_ptr<Node>> orphans;
      const auto adopt_parts = [&](Node& node) {
        for (auto* const part : {&node.first, &node.second}) {
          if (part->use_count() == 1 && (*part)->first) orphans.push_back(std::move(*part));
          part->reset();
        }
      };
      adopt_parts(*this);
      while (!orphans.empty()) {
        const std::shared_ptr<Node> node = std::move(orphans.back());
        orphans.pop_back();
        adopt_parts(*node);
      }
    }
  };

  std::shared_ptr<Node> node_;
};

}  // namespace trellis
