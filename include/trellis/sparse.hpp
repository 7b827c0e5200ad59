#pragma once

#include <concepts>
#include <cstddef>
#include <trellis/adaptor.hpp>
#include <trellis/detail/adapt.hpp>
#include <trellis/errors.hpp>
#include <trellis/function_chain.hpp>
#include <trellis/sparse_transitions.hpp>
#include <utility>

namespace trellis {

/// A chain with its pairwise factors replaced by constant, sparse ones.
template <ChainHolder C>
class SparseChain : public Adaptor<C> {
 public:
  using typename Adaptor<C>::Real;

  /// Throws InvalidInput unless every step has the states of the transitions.
  SparseChain(C chain, SparseTransitions transitions)
      : Adaptor<C>(std::forward<C>(chain)), transitions_(std::move(transitions)) {
    const std::size_t steps = Adaptor<C>::constant_transitions() ? 1 : this->length();
    for (std::size_t step = 0; step < steps; ++step) {
      const std::size_t count = this->states(step);
      if (count != transitions_.sources() || count != transitions_.targets()) {
        throw InvalidInput("step {} has {} states, but the transitions are {} by {}", step, count,
                           transitions_.sources(), transitions_.targets());
      }
    }
  }

  bool constant_transitions() const { return true; }
  Real pairwise(std::size_t /*step*/, std::size_t from, std::size_t to) const {
    return static_cast<Real>(transitions_(from, to));
  }
  template <std::invocable<std::size_t, std::size_t, Real> Visit>
  void for_each_arc(std::size_t /*step*/, Visit visit) const {
    for (const Transition& move : transitions_.moves()) {
      visit(move.from, move.to, static_cast<Real>(move.log_weight));
    }
  }

 private:
  SparseTransitions transitions_;
};

/// A chain or a batch with these transitions in place of its own.
template <InputHolder Input>
auto with_transitions(Input&& input, SparseTransitions transitions) {
  return detail::adapt<SparseChain>(std::forward<Input>(input), std::move(transitions));
}

/// A chain of sparse transitions, with its other factors from functions as in FunctionChain.
template <std::invocable<std::size_t, std::size_t> Unary, class Initial = Absent,
          class Final = Absent>
auto sparse_chain(std::size_t length, SparseTransitions transitions, Unary unary,
                  Initial initial = {}, Final final = {}) {
  const auto replaced = [](std::size_t /*from*/, std::size_t /*to*/) { return 0.0; };
  FunctionChain chain(length, transitions.sources(), std::move(unary), replaced, std::move(initial),
                      std::move(final));
  return with_transitions(std::move(chain), std::move(transitions));
}

}  // namespace trellis
