#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <trellis/detail/boundary.hpp>
#include <trellis/detail/recurrence.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/detail/unaries.hpp>
#include <trellis/detail/window.hpp>
#include <trellis/isa.hpp>
#include <trellis/semiring.hpp>

namespace trellis::detail {

/// The forward recurrence, one step at a time, on whichever instruction set.
template <Semiring S>
class Stepper {
 public:
  virtual ~Stepper() = default;

  /// Takes `step`, which is zero or follows the last one, and returns the relative message. It
  /// reads only that step's factors and the moves into it, and checks them before it changes
  /// anything. `arriving` gets the first entries of the message before its unary factors.
  virtual std::span<const ValueOf<S>> take(std::size_t step, std::span<ValueOf<S>> arriving) = 0;
  virtual ValueOf<S> scale() const = 0;
  virtual ValueOf<S> total() = 0;
};

template <class L>
class StepperOn final : public Stepper<typename L::Ring> {
  using S = typename L::Ring;
  using Value = typename L::Value;

 public:
  StepperOn(const S& semiring, const Source<typename L::Real>& source)
      : semiring_(semiring),
        source_(source),
        recurrence_(semiring),
        transitions_(semiring, source, Direction::forward, L::block),
        unaries_(semiring, source),
        opening_(semiring, source, Factor::initial),
        closing_(semiring, source, Factor::final) {}

  std::span<const Value> take(std::size_t step, std::span<Value> arriving) override {
    reading_ = Window::over(0, {0, step + 1});
    unaries_.fetch({&reading_, 1}, {step, step + 1});
    const auto unary = unaries_.rows()(step);
    if (step == 0) {
      recurrence_.start(0, opening_.at(reading_));
    } else {
      transitions_.load(step - 1, 0);
      recurrence_.transit(transitions_, unary);
    }
    unpack(recurrence_.arriving(), arriving);
    recurrence_.absorb(unary, step);
    taken_ = reading_;
    if constexpr (L::width == 1) {
      return recurrence_.message();
    } else {
      make_room(message_, source_.states(step));
      unpack(recurrence_.message(), {message_.data(), message_.size()});
      return {message_.data(), message_.size()};
    }
  }

  Value scale() const override { return recurrence_.scale(0); }

  Value total() override {
    const auto closed = recurrence_.close(closing_.at(taken_));
    return semiring_.times(scale(), L::get(&closed, 0));
  }

 private:
  static void unpack(std::span<const typename L::Pack> packs, std::span<Value> values) {
    for (std::size_t state = 0; state < values.size(); ++state) {
      values[state] = L::get(packs.data(), state);
    }
  }

  S semiring_;
  const Source<typename L::Real>& source_;
  Recurrence<L, false> recurrence_;
  Transitions<typename L::Shared> transitions_;
  Unaries<L> unaries_;
  Boundary<S> opening_;
  Boundary<S> closing_;
  Window reading_{};
  Window taken_{};
  Buffer<Value> message_;
};

template <Semiring S>
struct StepperJob {
  using Result = std::unique_ptr<Stepper<S>>;
  const S& semiring;
  const Source<RealOf<S>>& source;

  template <Isa isa>
  Result run() const {
    return std::make_unique<StepperOn<SingleLayout<S, isa>>>(semiring, source);
  }
};

}  // namespace trellis::detail
