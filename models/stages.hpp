#pragma once

#include <cstddef>
#include <memory>
#include <numeric>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/models/durations.hpp>
#include <vector>

namespace trellis {

/// Spells durations out as a sparse graph, in which each segmentation is exactly one path. A state
/// becomes consecutive nodes, one for each stage:
///
///   stage e from 1   the segment has lasted e steps, and goes on unless the data ends here
///   stage 0          the segment ends with this step, and another state follows
///
/// Every ending passes through stage 0, so a step has O(K^2 + K D) arcs and not O(K^2 D). The arcs
/// up to stage e multiply to the probability of lasting e steps or more, which is what a censored
/// last segment takes. An absorbing state stays at stage 1. It is immutable and cheap to copy.
class Stages {
 public:
  /// No durations: each state is one node.
  Stages() = default;
  /// `absorbing` has an entry for each state, and the durations must have been checked.
  Stages(const Durations& durations, std::vector<bool> absorbing);

  /// The same nodes as a Markov chain, for streams of probabilities: a path may end at any node, so
  /// nothing waits for final factors. A segmentation is then two paths, by whether it ends with the
  /// data, which is right for sums and wrong for best paths.
  Stages open_ended() const;
  bool may_end_at(std::size_t node) const { return open_ended_ || stage_of(node) != 0; }

  bool trivial() const { return per_state_ == 1; }
  std::size_t per_state() const { return per_state_; }
  std::size_t node(std::size_t state, std::size_t stage) const {
    return (state * per_state_) + stage;
  }
  std::size_t state_of(std::size_t node) const { return trivial() ? node : node / per_state_; }
  std::size_t stage_of(std::size_t node) const { return node % per_state_; }

  /// The members from here to `within` are for stages that are not trivial.
  bool absorbing(std::size_t state) const { return parts_->absorbing[state]; }
  const DurationTable& durations(std::size_t state) const { return parts_->tables[state]; }
  /// The node after one that is not at stage 0, if its segment goes on.
  std::size_t next(std::size_t node) const;
  /// The log-weight of starting a segment at a node.
  double entering(std::size_t node) const;
  /// The log-weight of a move from a node that is not at stage 0.
  double within(std::size_t from, std::size_t to) const;

  /// The one path of nodes that has these states. It is forbidden if a run has no such duration.
  std::vector<State> nodes_of(std::span<const State> states) const;
  /// Overwrites nodes with their states.
  void to_states(std::span<State> nodes) const;

  /// A table with a column for each node, from one with a column for each state.
  template <class Value>
  Table<Value> spread(const Table<Value>& states) const {
    Table<Value> nodes(states.rows(), node(states.columns(), 0));
    for (std::size_t index = 0; index < nodes.entries().size(); ++index) {
      nodes.entries()[index] = states.entries()[state_of(index)];
    }
    return nodes;
  }

  /// Gives each state the sum of its nodes' posteriors or counts.
  template <class Value>
  void add_up(std::span<const Value> nodes, std::span<Value> states) const {
    add_from(0, nodes, states);
  }
  /// The same for a forward message, in which the nodes that no path ends at only repeat others.
  template <class Value>
  void add_up_message(std::span<const Value> nodes, std::span<Value> states) const {
    add_from(open_ended_ ? 0 : 1, nodes, states);
  }

 private:
  struct Parts {
    std::vector<DurationTable> tables;
    std::vector<bool> absorbing;
  };

  template <class Value>
  void add_from(std::size_t stage, std::span<const Value> nodes, std::span<Value> states) const {
    for (std::size_t state = 0; state < states.size(); ++state) {
      const auto own = nodes.subspan(node(state, stage), per_state_ - stage);
      states[state] = std::accumulate(own.begin() + 1, own.end(), own.front());
    }
  }

  /// What the arcs up to a stage from 1 multiply to.
  double log_reached(std::size_t state, std::size_t stage) const {
    return durations(state).log_survival[stage + (open_ended_ ? 1 : 0)];
  }

  std::size_t per_state_ = 1;
  bool open_ended_ = true;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace trellis
