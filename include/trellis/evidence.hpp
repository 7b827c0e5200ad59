#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <trellis/adaptor.hpp>
#include <trellis/detail/adapt.hpp>
#include <trellis/errors.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// The states that are allowed at one step.
struct Allowed {
  std::size_t step;
  std::vector<State> states;
};

/// What is known about the path. Two entries for the same step must both hold.
using Evidence = std::vector<Allowed>;

/// A chain without the paths that contradict some evidence. The others keep their scores.
template <ChainHolder C>
class Given : public Adaptor<C> {
 public:
  using typename Adaptor<C>::Real;

  /// Throws InvalidInput for a step or a state that the chain does not have.
  Given(C chain, const Evidence& evidence)
      : Adaptor<C>(std::forward<C>(chain)), mask_at_(this->length(), unmasked) {
    std::vector<bool> listed;
    for (const Allowed& allowed : evidence) {
      check(allowed);
      listed.assign(this->states(allowed.step), false);
      for (const State state : allowed.states) listed[state] = true;
      std::size_t& mask = mask_at_[allowed.step];
      if (mask == unmasked) {
        mask = forbidden_.size();
        forbidden_.resize(mask + listed.size(), false);
      }
      for (std::size_t state = 0; state < listed.size(); ++state) {
        if (!listed[state]) forbidden_[mask + state] = true;
      }
    }
  }

  Real unary(std::size_t step, std::size_t state) const {
    const std::size_t mask = mask_of(step);
    if (mask != unmasked && forbidden_[mask + state]) return -infinity<Real>;
    return this->base().unary(step, state);
  }

  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const {
    Adaptor<C>::fill_unary(steps, block);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const std::size_t mask = mask_of(steps[index]);
      const std::size_t count = mask == unmasked ? 0 : this->states(steps[index]);
      for (std::size_t state = 0; state < count; ++state) {
        if (forbidden_[mask + state]) block(index, state) = -infinity<Real>;
      }
    }
  }

 private:
  static constexpr std::size_t unmasked = ~std::size_t{0};

  /// A feed may have grown since.
  std::size_t mask_of(std::size_t step) const {
    return step < mask_at_.size() ? mask_at_[step] : unmasked;
  }

  void check(const Allowed& allowed) const {
    if (allowed.step >= this->length()) {
      throw InvalidInput("there is evidence for step {}, but there are only {} steps", allowed.step,
                         this->length());
    }
    if (!allowed.states.empty() && std::ranges::max(allowed.states) >= this->states(allowed.step)) {
      throw InvalidInput("the evidence for step {} allows state {}, but there are only {} states",
                         allowed.step, std::ranges::max(allowed.states),
                         this->states(allowed.step));
    }
  }

  std::vector<std::size_t> mask_at_;  ///< For each step, where its states start in `forbidden_`.
  std::vector<bool> forbidden_;
};

/// A chain or a batch with evidence: `given(chain, {{3, {0, 2}}})` allows only states 0 and 2 at
/// step 3. The steps of a batch are counted end to end.
template <InputHolder Input>
auto given(Input&& input, const Evidence& evidence) {
  return detail::adapt<Given>(std::forward<Input>(input), evidence);
}

}  // namespace trellis
