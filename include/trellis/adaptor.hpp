#pragma once

#include <cstddef>
#include <span>
#include <trellis/chain.hpp>
#include <type_traits>
#include <utility>

namespace trellis {

/// A chain, or a reference to one. Adaptors refer to a named chain and take over a temporary.
template <class C>
concept ChainHolder = Chain<std::remove_cvref_t<C>>;

/// The base of a chain that changes part of another: it passes every member on. A class that
/// replaces `unary` must replace `fill_unary` too, and likewise `pairwise` and `for_each_arc`. One
/// that is not safe to read from several threads must replace `thread_safe`.
template <ChainHolder C>
class Adaptor {
 public:
  using Real = ChainReal<std::remove_cvref_t<C>>;

  explicit Adaptor(C chain) : base_(std::forward<C>(chain)) {}

  const std::remove_cvref_t<C>& base() const { return base_; }

  std::size_t length() const { return base_.length(); }
  std::size_t states(std::size_t step) const { return base_.states(step); }
  Real unary(std::size_t step, std::size_t state) const { return base_.unary(step, state); }
  Real pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return base_.pairwise(step, from, to);
  }

  bool has_initial() const { return trellis::has_initial(base_); }
  bool has_final() const { return trellis::has_final(base_); }
  bool restricts_ends() const { return trellis::restricts_ends(base_); }
  Real initial(std::size_t state) const { return trellis::initial(base_, state); }
  Real final(std::size_t state) const { return trellis::final(base_, state); }
  bool thread_safe() const { return trellis::thread_safe(base_); }
  bool constant_transitions() const { return trellis::constant_transitions(base_); }

  template <std::invocable<std::size_t, std::size_t, Real> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    trellis::for_each_arc(base_, step, visit);
  }
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const {
    trellis::fill_unary(base_, steps, block);
  }

 private:
  C base_;
};

}  // namespace trellis
