#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/detail/source.hpp>
#include <utility>
#include <vector>

namespace trellis::detail {

enum class Direction : std::uint8_t { forward, backward };

/// A few neighbouring packs of the next message, and the rows of transitions that feed them.
struct Panel {
  std::size_t first;    ///< The first of the packs.
  std::size_t width;    ///< How many: a power of two.
  std::size_t depth;    ///< The number of rows.
  std::size_t rows;     ///< Where the rows' states start in `Pattern::inputs`.
  std::size_t weights;  ///< Where the `depth` by `width` packs of weights start.
};

/// Where a step's transitions are stored. A panel leaves out the rows that are all zero, so one
/// kernel serves dense and sparse transitions, at a cost that follows the number of arcs.
struct Pattern {
  std::vector<Panel> panels;
  std::vector<State> inputs;       ///< Ascending within each panel.
  std::vector<std::size_t> slots;  ///< For each arc, its lane among all the packs of weights.
  std::size_t weights = 0;         ///< The number of those packs.

  bool sparse = false;  ///< Whether most moves are forbidden.

  struct Shape {
    std::size_t inputs;
    std::size_t output_packs;
    std::size_t states_per_pack;
    std::size_t widest;

    bool operator==(const Shape&) const = default;
  };

  /// O(arcs + states). Returns the index of an arc that is there twice, or else `arcs.size()`.
  template <std::floating_point Real>
  std::size_t arrange(std::span<const Arc<Real>> arcs, Direction direction, Shape shape) {
    const auto input = direction == Direction::forward ? &Arc<Real>::from : &Arc<Real>::to;
    const auto output = direction == Direction::forward ? &Arc<Real>::to : &Arc<Real>::from;
    const int pack_shift = std::countr_zero(shape.states_per_pack);
    const auto panel_of = [&](std::size_t arc) -> Panel& {
      return panels[panel_index_[arcs[arc].*output >> pack_shift]];
    };
    cut_panels(shape, arcs.size());
    if (arrange_grid(arcs, direction, shape)) return arcs.size();
    sort_by_input(arcs, input, shape.inputs);

    // First number the rows of each panel, and then, with the panels placed, find the slots.
    slots.resize(arcs.size());
    scratch_.assign(shape.output_packs, shape.inputs);
    for (const std::size_t arc : order_) {
      Panel& panel = panel_of(arc);
      if (std::exchange(scratch_[panel.first], arcs[arc].*input) != arcs[arc].*input) ++panel.depth;
      slots[arc] = panel.depth - 1;
    }
    place_panels();
    scratch_.assign(shape.output_packs << pack_shift, shape.inputs);
    for (const std::size_t arc : order_) {
      const State from = arcs[arc].*input;
      const State to = arcs[arc].*output;
      if (std::exchange(scratch_[to], from) == from) return arc;
      const Panel& panel = panel_of(arc);
      inputs[panel.rows + slots[arc]] = from;
      slots[arc] = ((panel.weights + (slots[arc] * panel.width) - panel.first) << pack_shift) + to;
    }
    return arcs.size();
  }

 private:
  /// The short way, if the arcs are every move in order: each panel then has a row for each input.
  template <class Real>
  bool arrange_grid(std::span<const Arc<Real>> arcs, Direction direction, Shape shape) {
    const std::size_t outputs = arcs.size() / shape.inputs;
    const std::size_t per_pack = shape.states_per_pack;
    if (outputs * shape.inputs != arcs.size()) return false;
    if ((outputs + per_pack - 1) / per_pack != shape.output_packs) return false;
    const bool forward = direction == Direction::forward;
    const std::size_t input_stride = forward ? outputs : 1;
    const std::size_t output_stride = forward ? 1 : shape.inputs;
    const std::size_t targets = forward ? outputs : shape.inputs;
    State differs = 0;
    for (State from = 0; from * targets < arcs.size(); ++from) {
      const Arc<Real>* const row = &arcs[from * targets];
      for (State to = 0; to < targets; ++to) differs |= (row[to].from ^ from) | (row[to].to ^ to);
    }
    if (differs != 0) return false;

    for (Panel& panel : panels) panel.depth = shape.inputs;
    place_panels();
    slots.resize(arcs.size());
    for (const Panel panel : panels) {
      const std::size_t first = panel.first * per_pack;
      const std::size_t end = std::min(first + (panel.width * per_pack), outputs);
      for (State input = 0; input < shape.inputs; ++input) {
        inputs[panel.rows + input] = input;
        std::size_t slot = (panel.weights + (input * panel.width)) * per_pack;
        for (std::size_t output = first; output < end; ++output) {
          slots[(input * input_stride) + (output * output_stride)] = slot++;
        }
      }
    }
    return true;
  }

  template <class Real>
  void sort_by_input(std::span<const Arc<Real>> arcs, State Arc<Real>::* input, std::size_t count) {
    scratch_.assign(count, 0);
    for (const auto& arc : arcs) ++scratch_[arc.*input];
    std::exclusive_scan(scratch_.begin(), scratch_.end(), scratch_.begin(), std::size_t{0});
    order_.resize(arcs.size());
    for (std::size_t arc = 0; arc < arcs.size(); ++arc) order_[scratch_[arcs[arc].*input]++] = arc;
  }

  /// Wide panels reuse each input more often, but narrow ones skip more zeros.
  void cut_panels(Shape shape, std::size_t arcs) {
    sparse = 3 * arcs < shape.inputs * shape.output_packs * shape.states_per_pack;
    panels.clear();
    panel_index_.clear();
    while (panel_index_.size() < shape.output_packs) {
      const std::size_t left = shape.output_packs - panel_index_.size();
      const std::size_t width = sparse ? 1 : std::min(shape.widest, std::bit_floor(left));
      panels.push_back({panel_index_.size(), width, 0, 0, 0});
      panel_index_.insert(panel_index_.end(), width, panels.size() - 1);
    }
  }

  void place_panels() {
    std::size_t rows = 0;
    weights = 0;
    for (Panel& panel : panels) {
      panel.rows = std::exchange(rows, rows + panel.depth);
      panel.weights = std::exchange(weights, weights + (panel.depth * panel.width));
    }
    inputs.resize(rows);
  }

  std::vector<std::size_t> order_;
  std::vector<std::size_t> panel_index_;
  std::vector<std::size_t> scratch_;
};

}  // namespace trellis::detail
