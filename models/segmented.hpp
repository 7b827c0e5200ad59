#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/adaptor.hpp>
#include <trellis/models/stages.hpp>
#include <utility>

namespace trellis {

/// A chain with explicit durations. Its states are the nodes of `Stages`, and the base's pairwise
/// factors weigh the switch from one segment to the next; those from a state to itself are not
/// used. The base has the same states at every step. With trivial stages nothing changes.
template <ChainHolder C>
class Segmented : public Adaptor<C> {
 public:
  Segmented(C chain, Stages stages)
      : Adaptor<C>(std::forward<C>(chain)), stages_(std::move(stages)) {}

  const Stages& stages() const { return stages_; }

  std::size_t states(std::size_t step) const { return stages_.node(this->base().states(step), 0); }

  bool has_initial() const { return !stages_.trivial() || Adaptor<C>::has_initial(); }
  double initial(std::size_t node) const {
    const double own = Adaptor<C>::initial(stages_.state_of(node));
    return stages_.trivial() ? own : own + stages_.entering(node);
  }

  bool has_final() const { return !stages_.trivial() || Adaptor<C>::has_final(); }
  double final(std::size_t node) const {
    if (!stages_.may_end_at(node)) return -infinity<double>;
    return Adaptor<C>::final(stages_.state_of(node));
  }

  double unary(std::size_t step, std::size_t node) const {
    return this->base().unary(step, stages_.state_of(node));
  }

  /// Each state's factor is computed once, into the first columns, and then copied to its nodes.
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    Adaptor<C>::fill_unary(steps, block);
    if (stages_.trivial() || steps.empty()) return;
    for (std::size_t state = this->base().states(steps[0]); state-- > 0;) {
      for (std::size_t index = 0; index < steps.size(); ++index) {
        const double factor = block(index, state);
        double* const nodes = &block(index, stages_.node(state, 0));
        for (std::size_t stage = 0; stage < stages_.per_state(); ++stage) {
          nodes[stage * block.state_stride] = factor;
        }
      }
    }
  }

  bool fill_weights(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    return stages_.trivial() && trellis::fill_weights(this->base(), steps, block);
  }

  double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    if (stages_.trivial()) return this->base().pairwise(step, from, to);
    if (stages_.stage_of(from) != 0) return stages_.within(from, to);
    const std::size_t left = stages_.state_of(from);
    const std::size_t entered = stages_.state_of(to);
    if (left == entered) return -infinity<double>;
    return this->base().pairwise(step, left, entered) + stages_.entering(to);
  }

  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    if (stages_.trivial()) return Adaptor<C>::for_each_arc(step, visit);
    Adaptor<C>::for_each_arc(step, [&](std::size_t left, std::size_t entered, double log_weight) {
      if (left == entered) return;
      for (const std::size_t to : {stages_.node(entered, 0), stages_.node(entered, 1)}) {
        visit(stages_.node(left, 0), to, log_weight + stages_.entering(to));
      }
    });
    for (std::size_t from = 0; from < states(step); ++from) {
      if (stages_.stage_of(from) == 0) continue;
      for (const std::size_t to : {from - stages_.stage_of(from), stages_.next(from)}) {
        visit(from, to, stages_.within(from, to));
      }
    }
  }

 private:
  Stages stages_;
};

template <ChainHolder C>
Segmented(C&&, Stages) -> Segmented<C>;

}  // namespace trellis
