#pragma once

#include <concepts>
#include <cstddef>
#include <ranges>
#include <span>
#include <string_view>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <trellis/table.hpp>

namespace trellis {

/// A chain over row-major arrays of log-weights, which it refers to and never copies.
template <std::floating_point Real>
class ArrayChain {
 public:
  using Array = std::span<const Real>;

  /// `unary` is T by K, and `pairwise` is K by K or T - 1 by K by K. `initial` and `final` have K
  /// entries, or none if they are absent. Throws InvalidInput for any other shape.
  ArrayChain(std::size_t states, Array unary, Array pairwise, Array initial = {}, Array final = {})
      : states_(states), unary_(unary), pairwise_(pairwise), initial_(initial), final_(final) {
    if (states == 0 || unary.empty() || unary.size() % states != 0) {
      throw InvalidInput("unary has {} entries; it must have {} for each of one or more steps",
                         unary.size(), states);
    }
    const std::size_t square = states * states;
    if (pairwise.size() != square && pairwise.size() != (length() - 1) * square) {
      throw InvalidInput("pairwise has {0} entries; it must be {1} by {1}, or {2} by {1} by {1}",
                         pairwise.size(), states, length() - 1);
    }
    stride_ = pairwise.size() == square ? 0 : square;
    check_boundary("initial", initial);
    check_boundary("final", final);
  }

  /// The same from tables, with the matrices of a time-varying `pairwise` one below the other.
  ArrayChain(const Table<Real>& unary, const Table<Real>& pairwise, Array initial = {},
             Array final = {})
      : ArrayChain(unary.columns(), unary.entries(), pairwise.entries(), initial, final) {
    if (pairwise.rows() > 0 && pairwise.columns() != states_) {
      throw InvalidInput("pairwise has {} columns, but unary has {}", pairwise.columns(), states_);
    }
  }

  /// A temporary table would be gone before the chain is used.
  template <class... Rest>
  ArrayChain(Table<Real>&&, const Table<Real>&, Rest...) = delete;
  template <class... Rest>
  ArrayChain(const Table<Real>&, Table<Real>&&, Rest...) = delete;

  std::size_t length() const { return unary_.size() / states_; }
  std::size_t states(std::size_t /*step*/) const { return states_; }
  Real unary(std::size_t step, std::size_t state) const { return unary_[(step * states_) + state]; }
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const {
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Real* const row = &unary_[steps[index] * states_];
#pragma GCC unroll 8
      for (std::size_t state = 0; state < states_; ++state) block(index, state) = row[state];
    }
  }
  Real pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return pairwise_[(step * stride_) + (from * states_) + to];
  }
  bool thread_safe() const { return true; }
  bool constant_transitions() const { return stride_ == 0; }
  bool has_initial() const { return !initial_.empty(); }
  bool has_final() const { return !final_.empty(); }
  Real initial(std::size_t state) const { return initial_[state]; }
  Real final(std::size_t state) const { return final_[state]; }

 private:
  void check_boundary(std::string_view name, Array weights) const {
    if (!weights.empty() && weights.size() != states_) {
      throw InvalidInput("{} has {} entries, but there are {} states", name, weights.size(),
                         states_);
    }
  }

  std::size_t states_;
  std::size_t stride_ = 0;
  Array unary_;
  Array pairwise_;
  Array initial_;
  Array final_;
};

template <std::ranges::contiguous_range Unary, class... Rest>
ArrayChain(std::size_t, const Unary&, const Rest&...)
    -> ArrayChain<std::ranges::range_value_t<Unary>>;

template <std::floating_point Real, class... Rest>
ArrayChain(const Table<Real>&, const Rest&...) -> ArrayChain<Real>;

}  // namespace trellis
