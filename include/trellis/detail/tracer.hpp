#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/row_picker.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/detail/window.hpp>
#include <utility>

namespace trellis::detail {

/// Finds, from a row of forward messages, the state that a selected path came from: the lowest one
/// whose message times its factor is what plus selects.
template <class L>
class Tracer {
  using S = typename L::Ring;
  using Real = typename L::Real;
  using Value = typename L::Value;
  using N = typename L::N;
  using Pack = typename L::Pack;

 public:
  Tracer(const S& semiring, const Source<Real>& source)
      : semiring_(semiring),
        packed_(rebind<N>(semiring)),
        incoming_(semiring, source, Direction::forward, 1) {}

  /// Takes the transitions out of this offset of a window.
  void load(const Window& window, std::size_t offset) {
    incoming_.load(window.swept.first + offset, window.whole.first);
    if constexpr (L::sequences > 1) {
      const std::size_t states = incoming_.output_packs();
      if (columns_.empty() && 8 * incoming_.arcs().size() >= states * states) fill_columns(states);
    }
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
  N predecessors(const Pack* row, N next) const {
    const std::size_t states = incoming_.output_packs();
    if (columns_.empty()) {
      auto lanes = fields_of<Real>(next);
      for (std::size_t lane = 0; lane < L::sequences; ++lane) {
        lanes[lane] = predecessor(row, lane, static_cast<int>(lanes[lane]));
      }
      return trellis::load<N>(lanes.data());
    }
    // With two states, answering for both is quicker than waiting to learn which is wanted.
    if (states == 2) return select(next == 0, better_of_two(row, 0), better_of_two(row, 1));
    Pack best = packed_.zero();
    N choice = 0;
    N state = 0;
    Fields<N, Pack> factor;
    columns_.pick(std::array{next}, 0, states * fields, [&](std::size_t, std::size_t i, N field) {
      factor[i % fields] = field;
      if ((i + 1) % fields != 0) return;
      const Pack better = multiply_add(packed_, row[i / fields], std::bit_cast<Pack>(factor), best);
      choice = select(same_lanes<N>(better, best), choice, state);
      best = better;
      state += 1;
    });
    return choice;
  }

 private:
  static constexpr std::size_t fields = std::tuple_size_v<Fields<N, Pack>>;

  N better_of_two(const Pack* row, State to) const {
    const auto way_from = [&](State from) {
      Fields<N, Pack> factor;
      std::copy_n(columns_.row(to) + (from * fields), fields, factor.begin());
      return packed_.times(row[from], std::bit_cast<Pack>(factor));
    };
    const Pack first = way_from(0);
    return select(same_lanes<N>(packed_.plus(first, way_from(1)), first), N(0), N(1));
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
    Buffer<Real> numbers;
    make_room(numbers, states * states * fields);
    const auto set = [&](std::size_t index, const Value& value) {
      std::ranges::copy(fields_of<Real>(value), &numbers[index * fields]);
    };
    for (std::size_t i = 0; i < states * states; ++i) set(i, semiring_.zero());
    const auto arcs = incoming_.arcs();
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      set((arcs[i].to * states) + arcs[i].from, incoming_.weight_of(i));
    }
    columns_ = {states, std::move(numbers)};
  }

  S semiring_;
  typename L::PackRing packed_;
  Transitions<SingleLayout<S, Isa::scalar>> incoming_;
  RowPicker<Real> columns_;  ///< The transitions, to by from.
};

}  // namespace trellis::detail
