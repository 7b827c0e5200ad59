#pragma once

#include <cstddef>
#include <trellis/detail/inline.hpp>
#include <trellis/detail/kernel.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/pattern.hpp>

namespace trellis::detail {

/// The operands of one panel of transitions, as packs P of values V in layout L.
template <class L, class V, class P, class Weight>
struct PanelReader {
  const P* message;
  const State* inputs;
  const Weight* weights;
  std::size_t depth;
  std::size_t stride;

  TRELLIS_IN_STEP decltype(auto) input(std::size_t row) const {
    return L::template spread<V>(message, inputs[row]);
  }
  TRELLIS_IN_STEP decltype(auto) weight(std::size_t row, std::size_t column) const {
    return broadcast<typename L::N, P>(weights[(row * stride) + column]);
  }

  template <std::size_t width, bool flipped, class Ring>
  TRELLIS_IN_STEP auto product(const Ring& ring) const {
    return row_product<width, flipped>(
        ring, depth, [*this](std::size_t row) -> decltype(auto) { return input(row); },
        [*this](std::size_t row, std::size_t column) -> decltype(auto) {
          return weight(row, column);
        });
  }
};

/// `width` is the panel's, which the caller may know at compile time.
template <class L, class V, class P, class Weight>
TRELLIS_IN_STEP inline PanelReader<L, V, P, Weight> read_panel(const P* message,
                                                               const Weight* weights,
                                                               const Pattern& pattern,
                                                               const Panel& panel,
                                                               std::size_t width) {
  return {message, pattern.inputs.data() + panel.rows, weights + panel.weights, panel.depth, width};
}

}  // namespace trellis::detail
