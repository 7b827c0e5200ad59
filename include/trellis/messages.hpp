#pragma once

#include <cstddef>
#include <trellis/chain.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/sweep.hpp>
#include <trellis/isa.hpp>
#include <trellis/semiring.hpp>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// The messages of a sweep, time by state. A step with fewer states is padded with zero().
template <Semiring S>
struct Messages {
  S semiring;
  /// Each row up to a common factor, which keeps its digits however long the chain.
  Table<ValueOf<S>> relative;
  /// That factor: one() unless the semiring is Rescalable.
  std::vector<ValueOf<S>> scale;

  ValueOf<S> operator()(std::size_t step, std::size_t state) const {
    return semiring.times(scale[step], relative(step, state));
  }
};

namespace detail {

template <Semiring S, Direction direction>
struct MessagesJob {
  using Result = Messages<S>;
  const S& semiring;
  const Source<RealOf<S>>& source;

  template <Isa isa>
  Result run() const {
    using L = SingleLayout<S, isa>;
    const std::size_t length = source.length();
    Result messages{semiring, {length, most_states(source), semiring.zero()}, {}};
    messages.scale.resize(length);
    Sweep<L, direction> sweep(semiring, source);
    const auto keep = [&](std::size_t step, const auto& recurrence) {
      const auto row =
          direction == Direction::forward ? recurrence.message() : recurrence.arriving();
      const std::size_t states = source.states(step);
      for (std::size_t state = 0; state < states; ++state) {
        messages.relative(step, state) = L::get(row.data(), state);
      }
      messages.scale[step] = recurrence.scale(0);
    };
    const Window window = Window::over(0, {0, length});
    if constexpr (direction == Direction::forward) {
      sweep.run({&window, 1}, unobserved, keep);
    } else {
      sweep.run({&window, 1}, keep, unobserved);
    }
    return messages;
  }
};

}  // namespace detail

/// Entry (t, s) is the plus over the paths from the start to state s at step t, with that state's
/// unary factor. O(T K^2) time and O(T K) memory.
template <Isa isa = native_isa, Semiring S, Chain C>
Messages<S> forward(const S& semiring, const C& chain) {
  using Job = detail::MessagesJob<S, detail::Direction::forward>;
  return detail::run<isa>(Job{semiring, detail::source_of<RealOf<S>>(chain)});
}

/// Entry (t, s) is the plus over the paths from state s at step t to the end, without that state's
/// unary factor.
template <Isa isa = native_isa, Semiring S, Chain C>
Messages<S> backward(const S& semiring, const C& chain) {
  using Job = detail::MessagesJob<S, detail::Direction::backward>;
  return detail::run<isa>(Job{semiring, detail::source_of<RealOf<S>>(chain)});
}

}  // namespace trellis
