#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/semirings/scaled.hpp>
#include <vector>

namespace trellis::detail {

/// A copy of a chain's last few steps, as a chain that runs backward: its step is the age. So a
/// forward stream over it gives the backward messages of a commutative semiring.
class RecentSteps {
 public:
  /// Keeps the newest step and `lag` before it.
  explicit RecentSteps(std::size_t lag) : lag_(lag) {}

  /// Copies the step that comes next, and its relative forward message.
  template <Chain C>
  void record(const C& chain, std::size_t step, std::span<const Scaled<>> message) {
    constant_ = trellis::constant_transitions(chain);
    if (ring_.size() <= lag_) ring_.emplace_back();
    newest_ = step % ring_.size();
    Step& copy = ring_[newest_];
    copy.message.assign(message.begin(), message.end());
    copy.unary.resize(message.size());
    trellis::fill_unary(chain, {&step, 1},
                        UnaryBlock<double>{copy.unary.data(), message.size(), 1});
    if (lag_ > 0 && (constant_ ? step == 1 : step > 0)) {
      source_of<double>(chain).fill_arcs(step - 1, constant_ ? constant_arcs_ : copy.arcs);
    }
  }

  std::span<const Scaled<>> message(std::size_t age) const { return at(age).message; }

  std::size_t length() const { return ring_.size(); }
  std::size_t states(std::size_t age) const { return at(age).unary.size(); }
  bool constant_transitions() const { return constant_; }
  double unary(std::size_t age, std::size_t state) const { return at(age).unary[state]; }

  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t age, Visit visit) const {
    for (const auto& arc : constant_ ? constant_arcs_ : at(age).arcs) {
      visit(arc.to, arc.from, arc.log_weight);
    }
  }

  double pairwise(std::size_t age, std::size_t from, std::size_t to) const {
    double found = -infinity<double>;
    for_each_arc(age, [&](std::size_t source, std::size_t target, double log_weight) {
      if (source == from && target == to) found = log_weight;
    });
    return found;
  }

 private:
  struct Step {
    std::vector<Scaled<>> message;
    std::vector<double> unary;
    std::vector<Arc<double>> arcs;  ///< Into this step, unless they are constant.
  };

  const Step& at(std::size_t age) const {
    return ring_[age <= newest_ ? newest_ - age : newest_ + ring_.size() - age];
  }

  std::size_t lag_;
  bool constant_ = false;
  std::vector<Step> ring_;
  std::size_t newest_ = 0;
  std::vector<Arc<double>> constant_arcs_;
};

}  // namespace trellis::detail
