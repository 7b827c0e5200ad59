#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <trellis/errors.hpp>
#include <trellis/feed.hpp>
#include <trellis/models/hmm.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// An HMM's chain that grows one observation at a time and keeps only the newest, for streams:
/// `Filter filter(HmmFeed{model}); filter.push(x);`
class HmmFeed {
 public:
  explicit HmmFeed(Hmm model)
      : model_(std::move(model)),
        row_(std::make_unique<std::vector<double>>(model_.columns())),
        newest_(model_.unchecked_chain({row_->data(), 2, row_->size(), 0})) {}

  /// Adds a row of `model.columns()` numbers. Throws InvalidInput, and adds nothing, if it has
  /// another size or an illegal value.
  void push(std::span<const double> row) {
    if (row.size() != row_->size()) {
      throw InvalidInput("step {}: the observation has {} columns, but the model needs {}", length_,
                         row.size(), row_->size());
    }
    const Series series(row.data(), 1, row.size(), row.size());
    if (auto fault = model_.find_fault(series)) {
      fault->row = length_;
      detail::refuse(*fault, series, {});
    }
    std::ranges::copy(row, row_->begin());
    ++length_;
  }
  void push(double observation) { push({&observation, 1}); }

  std::size_t length() const { return length_; }
  std::size_t states(std::size_t /*step*/) const { return model_.states(); }
  bool constant_transitions() const { return newest_.constant_transitions(); }
  double initial(std::size_t state) const { return newest_.initial(state); }

  double unary(std::size_t step, std::size_t state) const {
    detail::check_newest(step, length_);
    return newest_.unary(0, state);
  }
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    for (std::size_t index = 0; index < steps.size(); ++index) {
      detail::check_newest(steps[index], length_);
      const std::size_t only = 0;
      newest_.fill_unary({&only, 1}, {&block(index, 0), block.step_stride, block.state_stride});
    }
  }

  double pairwise(std::size_t /*step*/, std::size_t from, std::size_t to) const {
    return newest_.pairwise(0, from, to);
  }
  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t /*step*/, Visit visit) const {
    newest_.for_each_arc(0, visit);
  }

 private:
  Hmm model_;
  std::unique_ptr<std::vector<double>> row_;
  HmmChain newest_;  ///< Two steps that both see the row, so that there is a move into it.
  std::size_t length_ = 0;
};

}  // namespace trellis
