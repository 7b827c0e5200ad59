#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <random>
#include <trellis/number.hpp>
#include <vector>

namespace trellis::kit {

struct ChainShape {
  std::size_t steps = 4;
  std::size_t states = 3;
  double forbidden_share = 0;   ///< The share of the log-weights that are minus infinity.
  double spread = 3;            ///< The others lie between -spread and spread.
  bool ties = false;            ///< Rounds them to whole numbers.
  bool time_varying = false;    ///< Draws the transitions anew for each step.
  bool varying_states = false;  ///< Draws each step's number of states, up to `states`.
  bool boundaries = true;       ///< Whether there are initial and final factors.
};

/// A chain of random log-weights. A seed gives the same one with every standard library.
template <std::floating_point Real = double>
class RandomChain {
 public:
  RandomChain(std::uint64_t seed, ChainShape shape) : shape_(shape) {
    std::mt19937_64 random(seed);
    const auto uniform = [&] { return static_cast<double>(random() >> 11U) * 0x1p-53; };
    const auto draw = [&](std::size_t count) {
      std::vector<Real> weights(count);
      for (Real& weight : weights) {
        const double drawn = shape.spread * ((2 * uniform()) - 1);
        weight = static_cast<Real>(shape.ties ? std::round(drawn) : drawn);
        if (uniform() < shape.forbidden_share) weight = -infinity<Real>;
      }
      return weights;
    };
    pairwise_ = draw((shape.time_varying ? shape.steps : 1) * shape.states * shape.states);
    boundaries_ = draw(2 * shape.states);
    unary_ = draw(shape.steps * shape.states);
    for (std::size_t step = 0; shape.varying_states && step < shape.steps; ++step) {
      states_.push_back(1 + (random() % shape.states));
    }
  }

  std::size_t length() const { return shape_.steps; }
  std::size_t states(std::size_t step) const {
    return shape_.varying_states ? states_[step] : shape_.states;
  }
  bool thread_safe() const { return true; }
  bool constant_transitions() const { return !shape_.time_varying && !shape_.varying_states; }
  bool has_initial() const { return shape_.boundaries; }
  bool has_final() const { return shape_.boundaries; }
  Real initial(std::size_t state) const { return boundaries_[state]; }
  Real final(std::size_t state) const { return boundaries_[shape_.states + state]; }
  Real unary(std::size_t step, std::size_t state) const {
    return unary_[(step * shape_.states) + state];
  }
  Real pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    const std::size_t row = (shape_.time_varying ? step * shape_.states : 0) + from;
    return pairwise_[(row * shape_.states) + to];
  }

 private:
  ChainShape shape_;
  std::vector<std::size_t> states_;
  std::vector<Real> boundaries_;
  std::vector<Real> unary_;
  std::vector<Real> pairwise_;
};

}  // namespace trellis::kit
