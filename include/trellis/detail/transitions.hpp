#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/pattern.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/semiring.hpp>
#include <utility>
#include <vector>

namespace trellis::detail {

/// The pairwise factors of one step, lifted and laid out for the kernel. L has states in lanes.
template <class L>
class Transitions {
  using S = typename L::Ring;
  using Real = typename L::Real;
  using N = typename L::N;

 public:
  using Weight = typename L::Pack;
  using LinearWeight = typename LinearValue<typename L::PackRing>::Type;

  /// `widest` is the most packs in a panel.
  Transitions(const S& semiring, const Source<Real>& source, Direction direction,
              std::size_t widest)
      : semiring_(semiring),
        packed_(rebind<N>(semiring)),
        source_(source),
        direction_(direction),
        widest_(widest),
        constant_(source.constant_transitions() && time_invariant(semiring)) {}

  /// Holds the factors between `step` and `step + 1` of the sequence that starts at `origin`.
  void load(std::size_t step, std::size_t origin) {
    if (!loaded_ || !constant_) reload(step, origin);
  }

  bool constant() const { return constant_; }
  const Pattern& pattern() const { return pattern_; }
  std::size_t output_packs() const { return shape_.output_packs; }
  std::span<const Arc<Real>> arcs() const { return arcs_; }
  const Weight* weights() const { return weights_.data(); }
  decltype(auto) weight_of(std::size_t arc) const { return L::get(weights(), pattern_.slots[arc]); }

  /// The weights of a few states again, input by output with the zeros in place.
  const Weight* square() {
    if (square_.empty()) {
      const std::size_t states = shape_.inputs;
      square_.assign(states * states, packed_.zero());
      for (std::size_t i = 0; i < arcs_.size(); ++i) {
        auto [input, output, log_weight] = arcs_[i];
        if (direction_ == Direction::backward) std::swap(input, output);
        square_[(input * states) + output] = weight_of(i);
      }
    }
    return square_.data();
  }

  /// The weights again, each relative to the level of the largest into the same output.
  const LinearWeight* linear_weights() const { return linear_weights_.data(); }
  const N* levels() const { return levels_.data(); }

  /// One in the lanes of the last output pack that hold no state, and zero in the others.
  N padding() const { return padding_; }

 private:
  [[gnu::noinline]] void reload(std::size_t step, std::size_t origin) {
    if (!loaded_ || !source_.constant_transitions()) read(step);
    lift_arcs(step - origin);
    if constexpr (Linearisable<S>) lower_weights();
    if constexpr (IsLowered<S>) {
      for (Weight& weight : weights_) {
        weight =
            blend(packed_.size(weight) <= Bounds<Real>::transition, weight, packed_.infinite());
      }
    }
    square_.clear();
    loaded_ = true;
  }

  void read(std::size_t step) {
    arcs_.swap(previous_arcs_);
    source_.fill_arcs(step, arcs_);
    const bool forward = direction_ == Direction::forward;
    const std::size_t outputs = source_.states(forward ? step + 1 : step);
    padding_ = select(lane_numbers<N>() > static_cast<Real>((outputs - 1) % L::width), N(1), N(0));
    const Pattern::Shape shape{source_.states(forward ? step : step + 1), L::packs(outputs),
                               L::states_per_pack, widest_};
    const auto same_ends = [](const auto& a, const auto& b) {
      return a.from == b.from && a.to == b.to;
    };
    if (shape == shape_ && std::ranges::equal(arcs_, previous_arcs_, same_ends)) return;
    const std::size_t repeated = pattern_.arrange(arcs(), direction_, shape);
    if (repeated < arcs_.size()) {
      throw InvalidInput("{}: the arc from state {} to {} is given twice", source_.place(step),
                         arcs_[repeated].from, arcs_[repeated].to);
    }
    shape_ = shape;
  }

  void lift_arcs(std::size_t step) {
    if constexpr (LiftsWithSite<S> || L::width == 1) {
      weights_.assign(pattern_.weights, packed_.zero());
      for (std::size_t i = 0; i < arcs_.size(); ++i) {
        const Site site{Factor::pairwise, step, arcs_[i].from, arcs_[i].to};
        L::set(weights_.data(), pattern_.slots[i], 0, lift(semiring_, arcs_[i].log_weight, site));
      }
    } else {
      log_weights_.assign(pattern_.weights * L::width, -infinity<Real>);
      for (std::size_t i = 0; i < arcs_.size(); ++i) {
        log_weights_[pattern_.slots[i]] = arcs_[i].log_weight;
      }
      make_room(weights_, pattern_.weights);
      for (std::size_t i = 0; i < weights_.size(); ++i) {
        weights_[i] = packed_.lift(trellis::load<N>(&log_weights_[i * L::width]));
      }
    }
  }

  void lower_weights() {
    make_room(linear_weights_, weights_.size());
    make_room(levels_, shape_.output_packs);
    for (const Panel& panel : pattern_.panels) {
      const std::size_t end = panel.weights + (panel.depth * panel.width);
      for (std::size_t column = 0; column < panel.width; ++column) {
        N level = -infinity<Real>;
        for (std::size_t i = panel.weights + column; i < end; i += panel.width) {
          level = max(level, N(packed_.level(weights_[i])));
        }
        levels_[panel.first + column] = level;
        // An output with no arcs is zero by its level. Ones keep it from looking like underflow.
        const auto unfed = level == -infinity<Real>;
        const N finite_level = select(unfed, N(0), level);
        for (std::size_t i = panel.weights + column; i < end; i += panel.width) {
          linear_weights_[i] =
              blend(unfed, packed_.linear().one(), packed_.lower(weights_[i], finite_level));
        }
      }
    }
  }

  S semiring_;
  typename L::PackRing packed_;
  const Source<Real>& source_;
  Direction direction_;
  std::size_t widest_;
  bool constant_;
  bool loaded_ = false;
  std::vector<Arc<Real>> arcs_;
  std::vector<Arc<Real>> previous_arcs_;
  Pattern::Shape shape_{};
  Pattern pattern_;
  std::vector<Real> log_weights_;
  Buffer<Weight> weights_;
  Buffer<Weight> square_;
  Buffer<LinearWeight> linear_weights_;
  Buffer<N> levels_;
  N padding_ = 0;
};

}  // namespace trellis::detail
