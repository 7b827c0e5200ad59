#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <trellis/number.hpp>
#include <type_traits>
#include <utility>

namespace trellis {

/// A state as paths store it.
using State = std::uint32_t;

/// The most states that one step may have.
inline constexpr std::size_t state_limit = 100'000'000;

/// A chain factor graph: log-weights, given on demand, over one state for each step. The score of
/// a path is the sum of its factors, and minus infinity forbids whatever uses it.
///
///   length()                   the number of steps, at least one
///   states(step)               the number of states at that step
///   unary(step, state)         the factor on one state
///   pairwise(step, from, to)   the factor between `from` at `step` and `to` at `step + 1`
///
/// A chain may also have the members below. Read them through the functions of the same names.
///
///   initial(state), final(state)    factors on the first and the last state
///   has_initial(), has_final()      false if that factor is absent after all
///   restricts_ends()                true if, though absent, they forbid states by minus infinity
///   constant_transitions()          true if `states` and `pairwise` ignore the step
///   for_each_arc(step, visit)       sparse transitions: calls visit(from, to, log_weight), once
///                                   for each pair that is not forbidden
///   thread_safe()                   true if several threads may read the chain at once
///   fill_unary(steps, block)        the unary factors of many steps at once
///   fill_weights(steps, block)      their exponentials, if those are at hand; else returns false
template <class C>
concept Chain = requires(const C& chain, std::size_t step, std::size_t state) {
  { chain.length() } -> std::convertible_to<std::size_t>;
  { chain.states(step) } -> std::convertible_to<std::size_t>;
  { chain.unary(step, state) } -> std::floating_point;
  { chain.pairwise(step, state, state) } -> std::floating_point;
};

/// The type of a chain's log-weights.
template <Chain C>
using ChainReal = decltype(std::declval<const C&>().unary(0, 0));

/// Where `fill_unary` writes: the factor of `steps[index]` goes to `block(index, state)`.
/// One of the two strides is 1.
template <std::floating_point Real>
struct UnaryBlock {
  Real* data;
  std::size_t step_stride;
  std::size_t state_stride;

  Real& operator()(std::size_t index, std::size_t state) const {
    return data[(index * step_stride) + (state * state_stride)];
  }
};

template <Chain C>
bool has_initial(const C& chain) {
  if constexpr (requires { chain.has_initial(); }) return chain.has_initial();
  return requires { chain.initial(0); };
}

template <Chain C>
bool has_final(const C& chain) {
  if constexpr (requires { chain.has_final(); }) return chain.has_final();
  return requires { chain.final(0); };
}

template <Chain C>
bool restricts_ends(const C& chain) {
  if constexpr (requires { chain.restricts_ends(); }) return chain.restricts_ends();
  return false;
}

/// Zero where the factor is absent and the state is allowed.
template <Chain C>
ChainReal<C> initial(const C& chain, std::size_t state) {
  if constexpr (requires { chain.initial(state); }) {
    if (has_initial(chain) || restricts_ends(chain)) return chain.initial(state);
  }
  return 0;
}

/// Zero where the factor is absent and the state is allowed.
template <Chain C>
ChainReal<C> final(const C& chain, std::size_t state) {
  if constexpr (requires { chain.final(state); }) {
    if (has_final(chain) || restricts_ends(chain)) return chain.final(state);
  }
  return 0;
}

template <Chain C>
bool constant_transitions(const C& chain) {
  if constexpr (requires { chain.constant_transitions(); }) return chain.constant_transitions();
  return false;
}

template <Chain C>
bool thread_safe(const C& chain) {
  if constexpr (requires { chain.thread_safe(); }) return chain.thread_safe();
  return false;
}

/// Calls visit(from, to, log_weight) for every move out of `step` that is not forbidden.
template <Chain C, std::invocable<std::size_t, std::size_t, ChainReal<C>> Visit>
void for_each_arc(const C& chain, std::size_t step, Visit visit) {
  const auto visit_allowed = [&](std::size_t from, std::size_t to, ChainReal<C> log_weight) {
    if (log_weight != -infinity<ChainReal<C>>) visit(from, to, log_weight);
  };
  if constexpr (requires { chain.for_each_arc(step, visit_allowed); }) {
    chain.for_each_arc(step, visit_allowed);
  } else {
    const std::size_t sources = chain.states(step);
    const std::size_t targets = chain.states(step + 1);
    for (std::size_t from = 0; from < sources; ++from) {
      for (std::size_t to = 0; to < targets; ++to) {
        visit_allowed(from, to, chain.pairwise(step, from, to));
      }
    }
  }
}

/// Writes the unary factors of `steps`, which may come in any order and repeat.
template <Chain C, std::floating_point Real>
void fill_unary(const C& chain, std::span<const std::size_t> steps, UnaryBlock<Real> block) {
  if constexpr (requires { chain.fill_unary(steps, block); }) {
    chain.fill_unary(steps, block);
  } else {
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const std::size_t step = steps[index];
      const std::size_t states = chain.states(step);
      for (std::size_t state = 0; state < states; ++state) {
        block(index, state) = static_cast<Real>(chain.unary(step, state));
      }
    }
  }
}

/// Like `fill_unary`, but writes weights and not their logarithms, if the chain has them at hand.
/// An Adaptor does not pass this on, as it may have changed the factors.
template <Chain C, std::floating_point Real>
bool fill_weights(const C& chain, std::span<const std::size_t> steps, UnaryBlock<Real> block) {
  if constexpr (requires { chain.fill_weights(steps, block); }) {
    return chain.fill_weights(steps, block);
  } else {
    return false;
  }
}

/// The largest number of states at any step: the width of the chain's tables.
template <Chain C>
std::size_t most_states(const C& chain) {
  const std::size_t steps = constant_transitions(chain) ? 1 : chain.length();
  std::size_t most = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    most = std::max<std::size_t>(most, chain.states(step));
  }
  return most;
}

}  // namespace trellis
