#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/detail/window.hpp>
#include <utility>

namespace trellis::detail {

/// Finds, from a row of forward messages, the state that a selected path came from: the lowest one
/// whose message times its factor is what plus selects.
template <class L>
class Tracer {
  using S = typename L::Ring;
  using Value = typename L::Value;
  using N = typename L::N;
  using Pack = typename L::Pack;

 public:
  Tracer(const S& semiring, const Source<typename L::Real>& source)
      : semiring_(semiring),
        packed_(rebind<N>(semiring)),
        incoming_(semiring, source, Direction::forward, 1) {}

  /// Takes the transitions out of this offset of a window.
  void load(const Window& window, std::size_t offset) {
    incoming_.load(window.swept.first + offset, window.whole.first);
  }
  bool constant() const { return incoming_.constant(); }

  State last_state(const Pack* row, std::size_t lane, std::span<const Value> ending) const {
    return selected(row, lane, ending, [](std::size_t i) { return i; });
  }

  State predecessor(const Pack* row, std::size_t lane, State state) const {
    const Panel& panel = incoming_.pattern().panels[state];
    const State* const inputs = incoming_.pattern().inputs.data() + panel.rows;
    return selected(row, lane, {incoming_.weights() + panel.weights, panel.depth},
                    [inputs](std::size_t i) { return inputs[i]; });
  }

  /// The same for every lane, at once where the transitions are dense enough to gather.
  N predecessors(const Pack* row, N next) {
    const std::size_t states = incoming_.output_packs();
    if (columns_.empty() && 8 * incoming_.arcs().size() >= states * states) fill_columns(states);
    // With few states, blending every column is quicker than waiting to learn which to load.
    if (states <= 4 && !columns_.empty()) {
      return selected(row, states, [&](std::size_t from) {
        Pack factors = broadcast<N, Pack>(columns_[from]);
#pragma GCC unroll 4
        for (std::size_t to = 1; to < 4; ++to) {
          if (to < states)
            factors =
                blend(next == to, broadcast<N, Pack>(columns_[(to * states) + from]), factors);
        }
        return factors;
      });
    }
    auto lanes = fields_of<typename L::Real>(next);
    if (columns_.empty()) {
      for (std::size_t lane = 0; lane < L::sequences; ++lane) {
        lanes[lane] = predecessor(row, lane, static_cast<int>(lanes[lane]));
      }
      return trellis::load<N>(lanes.data());
    }
    std::array<const Value*, L::sequences> columns;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      columns[lane] = &columns_[static_cast<int>(lanes[lane]) * states];
    }
    return selected(row, states, [&](std::size_t from) { return gather<N, Pack>(columns, from); });
  }

 private:
  template <class Factors>
  N selected(const Pack* row, std::size_t states, Factors factors) const {
    Pack best = packed_.zero();
    N choice = 0;
    N state = 0;
    for (std::size_t i = 0; i < states; ++i, state += 1) {
      const Pack better = packed_.plus(best, packed_.times(row[i], factors(i)));
      choice = select(same_lanes<N>(better, best), choice, state);
      best = better;
    }
    return choice;
  }

  template <class StateOf>
  State selected(const Pack* row, std::size_t lane, std::span<const Value> factors,
                 StateOf state_of) const {
    Value best = semiring_.zero();
    State choice = 0;
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const auto state = static_cast<State>(state_of(i));
      Value better = semiring_.plus(best, semiring_.times(L::get(row, state, lane), factors[i]));
      const State unchanged = same_value<S>(better, best) ? ~State{0} : 0;  // A branch would miss.
      choice = (choice & unchanged) | (state & ~unchanged);
      best = std::move(better);
    }
    return choice;
  }

  [[gnu::noinline]] void fill_columns(std::size_t states) {
    columns_.assign(states * states, semiring_.zero());
    const auto arcs = incoming_.arcs();
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      columns_[(arcs[i].to * states) + arcs[i].from] = incoming_.weight_of(i);
    }
  }

  S semiring_;
  typename L::PackRing packed_;
  Transitions<SingleLayout<S, Isa::scalar>> incoming_;
  Buffer<Value> columns_;  ///< The transitions, to by from.
};

}  // namespace trellis::detail
