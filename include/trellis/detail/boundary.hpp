#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/lowered.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/window.hpp>
#include <trellis/semiring.hpp>

namespace trellis::detail {

/// The lifted factors at one end of a window: the initial or final ones at the end of a sequence,
/// and one() where they are absent or the sequence goes on.
template <Semiring S>
class Boundary {
 public:
  /// `factor` is Factor::initial or Factor::final.
  Boundary(const S& semiring, const Source<RealOf<S>>& source, Factor factor)
      : semiring_(semiring),
        source_(source),
        factor_(factor),
        present_(factor == Factor::initial ? source.has_initial() : source.has_final()),
        constant_(source.constant_transitions() && time_invariant(semiring)) {}

  /// Valid until the next call.
  std::span<const ValueOf<S>> at(const Window& window) {
    const bool opening = factor_ == Factor::initial;
    const std::size_t step = opening ? window.swept.first : window.swept.end - 1;
    const bool applies = step == (opening ? window.whole.first : window.whole.end - 1);
    auto& values = applies ? lifted_ : ones_;
    if (values.empty() || !constant_) {
      values.assign(source_.states(step), semiring_.one());
      for (std::size_t state = 0; applies && state < values.size(); ++state) {
        const auto log_weight =
            opening ? source_.checked(source_.initial(state), "initial", step, state)
                    : source_.checked(source_.final(state), "final", step, state);
        if (!present_ && log_weight == 0) continue;
        values[state] =
            lift(semiring_, log_weight, {factor_, step - window.whole.first, state, state});
        if constexpr (IsLowered<S>) {
          const auto size = semiring_.size(values[state]);
          const bool lost = !std::isnormal(size) && log_weight != -infinity<RealOf<S>>;
          if (lost || size > Bounds<RealOf<S>>::boundary) values[state] = S::infinite();
        }
      }
    }
    return {values.data(), values.size()};
  }

 private:
  S semiring_;
  const Source<RealOf<S>>& source_;
  Factor factor_;
  bool present_;
  bool constant_;
  Buffer<ValueOf<S>> lifted_;
  Buffer<ValueOf<S>> ones_;
};

}  // namespace trellis::detail
