#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <trellis/sparse_transitions.hpp>
#include <utility>
#include <vector>

namespace trellis {
namespace detail {

/// Throws InvalidInput unless `step` is the last of a feed's `length` steps.
inline void check_newest(std::size_t step, std::size_t length) {
  if (step + 1 != length) {
    throw InvalidInput(
        "step {} was asked for, but a feed keeps only the newest of its {} steps; "
        "advance each stream after every push",
        step, length);
  }
}

}  // namespace detail

/// A chain of log-weights that grows one step at a time and keeps only the newest, for streams.
class Feed {
 public:
  /// Constant transitions, which may be a table. `initial` and `final` have an entry for each
  /// state, or none if they are absent.
  explicit Feed(SparseTransitions pairwise, std::vector<double> initial = {},
                std::vector<double> final = {})
      : pairwise_(std::move(pairwise)), initial_(std::move(initial)), final_(std::move(final)) {
    if (pairwise_->sources() != pairwise_->targets()) {
      throw InvalidInput("constant transitions must be square, but these are {} by {}",
                         pairwise_->sources(), pairwise_->targets());
    }
    check_boundaries(pairwise_->sources());
  }

  /// A feed whose steps after the first each bring the transitions into them. Without final
  /// factors, the number of states may vary too.
  static Feed time_varying(std::vector<double> initial = {}, std::vector<double> final = {}) {
    Feed feed;
    feed.initial_ = std::move(initial);
    feed.final_ = std::move(final);
    return feed;
  }

  /// Adds a step with these unary log-weights. Throws InvalidInput, and adds nothing, for a wrong
  /// shape, NaN or plus infinity.
  void push(std::span<const double> unary) {
    if (constant_) {
      check("unary", unary, pairwise_->targets());
    } else if (length_ == 0 && !unary.empty()) {
      check("unary", unary, unary.size());
      check_boundaries(unary.size());
    } else {
      throw InvalidInput("step {} needs {}", length_,
                         length_ == 0 ? "at least one state" : "the transitions into it");
    }
    accept(unary);
  }

  /// The same for a time-varying feed, from its second step on.
  void push(std::span<const double> unary, const SparseTransitions& pairwise) {
    if (constant_ || length_ == 0) {
      throw InvalidInput("step {} takes no transitions, as {}", length_,
                         constant_ ? "this feed's are constant" : "it is the first");
    }
    if (pairwise.sources() != unary_.size()) {
      throw InvalidInput("step {}: the transitions come from {} states, but the step before has {}",
                         length_, pairwise.sources(), unary_.size());
    }
    check("unary", unary, pairwise.targets());
    if (has_final()) check("final", final_, unary.size());
    pairwise_ = pairwise;
    accept(unary);
  }

  std::size_t length() const { return length_; }
  std::size_t states(std::size_t step) const {
    if (!pairwise_) return unary_.size();
    return step + 1 < length_ ? pairwise_->sources() : pairwise_->targets();
  }
  bool constant_transitions() const { return constant_; }
  bool has_initial() const { return !initial_.empty(); }
  bool has_final() const { return !final_.empty(); }
  double initial(std::size_t state) const { return initial_[state]; }
  double final(std::size_t state) const { return final_[state]; }

  double unary(std::size_t step, std::size_t state) const {
    detail::check_newest(step, length_);
    return unary_[state];
  }
  double pairwise(std::size_t /*step*/, std::size_t from, std::size_t to) const {
    return (*pairwise_)(from, to);
  }
  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t /*step*/, Visit visit) const {
    for (const Transition& move : pairwise_->moves()) visit(move.from, move.to, move.log_weight);
  }

 private:
  Feed() : constant_(false) {}

  void check(std::string_view factor, std::span<const double> weights, std::size_t states) const {
    if (weights.size() != states) {
      throw InvalidInput("step {}: {} has {} entries, but there are {} states", length_, factor,
                         weights.size(), states);
    }
    for (std::size_t state = 0; state < states; ++state) {
      if (weights[state] < infinity<double>) continue;
      throw InvalidInput(
          "step {}: the {} log-weight of state {} is {}; it must be finite or minus infinity",
          length_, factor, state, weights[state]);
    }
  }

  void check_boundaries(std::size_t states) const {
    if (has_initial()) check("initial", initial_, states);
    if (has_final()) check("final", final_, states);
  }

  void accept(std::span<const double> unary) {
    unary_.assign(unary.begin(), unary.end());
    ++length_;
  }

  bool constant_ = true;
  std::optional<SparseTransitions> pairwise_;
  std::vector<double> initial_;
  std::vector<double> final_;
  std::vector<double> unary_;
  std::size_t length_ = 0;
};

}  // namespace trellis
