#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <trellis/batch.hpp>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <vector>

#include "convert.hpp"

namespace trellis::python {

using Indices = Array<std::int64_t>;

/// The sequences of a padded batch, end to end. It refers to the arrays and never reads padding.
template <std::floating_point Real>
class PaddedChain {
 public:
  /// `unary` is B by T by K, and `pairwise` is B by T - 1 by K by K, where either of its first two
  /// sizes may be 1. Throws InvalidInput for any other shape, or a length outside 1 to T.
  PaddedChain(const Array<Real>& unary, const Array<Real>& pairwise,
              const std::optional<Array<Real>>& initial, const std::optional<Array<Real>>& final,
              const Indices& lengths) {
    if (unary.ndim() != 3 || unary.size() == 0) {
      throw InvalidInput("unary is {}; it must be batch by steps by states, none of them 0",
                         unary.shape_text());
    }
    const std::size_t count = unary.shape(0);
    steps_ = unary.shape(1);
    states_ = unary.shape(2);
    if (pairwise.ndim() != 4 || (pairwise.shape(0) != 1 && pairwise.shape(0) != count) ||
        (pairwise.shape(1) != 1 && pairwise.shape(1) != steps_ - 1) ||
        pairwise.shape(2) != states_ || pairwise.shape(3) != states_) {
      throw InvalidInput("pairwise is {0}; it must broadcast to {1} by {2} by {3} by {3}",
                         pairwise.shape_text(), count, steps_ - 1, states_);
    }
    if (lengths.ndim() != 1 || lengths.size() != count) {
      throw InvalidInput("lengths is {}; it must have {} entries", lengths.shape_text(), count);
    }
    initial_ = boundary("initial", initial);
    final_ = boundary("final", final);
    constant_ = pairwise.shape(0) == 1 && pairwise.shape(1) == 1;

    for (const std::int64_t length : lengths.entries()) {
      const std::size_t index = lengths_.size();
      if (length < 1 || static_cast<std::size_t>(length) > steps_) {
        throw InvalidInput("sequence {} has length {}; it must be from 1 to {}", index, length,
                           steps_);
      }
      lengths_.push_back(length);
      const std::size_t first = pairwise.shape(0) == 1 ? 0 : index * pairwise.shape(1);
      for (std::size_t step = 0; step < lengths_.back(); ++step) {
        const std::size_t square = first + (pairwise.shape(1) == 1 ? 0 : step);
        rows_.push_back({unary.data() + (((index * steps_) + step) * states_),
                         pairwise.data() + (square * states_ * states_)});
      }
    }
  }

  const std::vector<std::size_t>& lengths() const { return lengths_; }
  std::size_t padded_length() const { return steps_; }

  /// One sequence's states in a padded array of paths.
  std::vector<State> path_in(const Indices& paths, std::size_t index) const {
    if (paths.ndim() != 2 || paths.shape(0) != lengths_.size() || paths.shape(1) != steps_) {
      throw InvalidInput("states is {}; it must be {} by {}", paths.shape_text(), lengths_.size(),
                         steps_);
    }
    std::vector<State> path;
    for (const std::int64_t state : paths.entries().subspan(index * steps_, lengths_[index])) {
      if (state < 0 || static_cast<std::size_t>(state) >= states_) {
        throw InvalidInput("sequence {}, step {}: the state is {}; it must be from 0 to {}", index,
                           path.size(), state, states_ - 1);
      }
      path.push_back(static_cast<State>(state));
    }
    return path;
  }

  bool thread_safe() const { return true; }
  std::size_t length() const { return rows_.size(); }
  std::size_t states(std::size_t /*step*/) const { return states_; }
  bool constant_transitions() const { return constant_; }
  bool has_initial() const { return initial_ != nullptr; }
  bool has_final() const { return final_ != nullptr; }
  Real initial(std::size_t state) const { return initial_[state]; }
  Real final(std::size_t state) const { return final_[state]; }
  Real unary(std::size_t step, std::size_t state) const { return rows_[step].unary[state]; }
  Real pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return rows_[step].pairwise[(from * states_) + to];
  }

  template <std::floating_point Wanted>
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Wanted> block) const {
    poll_interrupts(this);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Real* const row = rows_[steps[index]].unary;
      for (std::size_t state = 0; state < states_; ++state) block(index, state) = row[state];
    }
  }

 private:
  struct Row {
    const Real* unary;
    const Real* pairwise;
  };

  const Real* boundary(const char* name, const std::optional<Array<Real>>& scores) const {
    if (!scores) return nullptr;
    if (scores->ndim() == 1 && scores->size() == states_) return scores->data();
    throw InvalidInput("{} is {}; it must have {} entries", name, scores->shape_text(), states_);
  }

  std::size_t steps_;
  std::size_t states_;
  bool constant_;
  const Real* initial_;
  const Real* final_;
  std::vector<std::size_t> lengths_;
  std::vector<Row> rows_;
};

template <std::floating_point Real>
using PaddedBatch = Batch<const PaddedChain<Real>&>;

}  // namespace trellis::python
