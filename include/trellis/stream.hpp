#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <trellis/adaptor.hpp>
#include <trellis/detail/stepper.hpp>
#include <trellis/errors.hpp>
#include <trellis/isa.hpp>
#include <trellis/semiring.hpp>
#include <type_traits>
#include <utility>

namespace trellis {

/// A chain that grows by one step with each `push(observation...)`, such as a Feed. It starts with
/// no steps, and need only answer for its newest step and the moves into it.
template <class C, class... Observation>
concept Accepts =
    requires(C& chain, const Observation&... observation) { chain.push(observation...); };

/// The forward sweep, one step at a time, in O(K) memory besides one step's transitions. After its
/// first steps it allocates only if the semiring's values do. It refers to a named chain and takes
/// over a temporary one. One thread at a time may use it, even to read.
template <Semiring S, ChainHolder C, Isa isa = native_isa>
class Stream {
  using Value = ValueOf<S>;
  using Real = RealOf<S>;

 public:
  Stream(S semiring, C chain)
      : semiring_(std::move(semiring)), held_(std::make_unique<Held>(std::forward<C>(chain))) {}

  C& chain() { return held_->chain; }
  const std::remove_cvref_t<C>& chain() const { return held_->chain; }

  /// How many steps have been taken.
  std::size_t steps() const { return steps_; }

  /// Adds an observation to the chain and takes that step. If the chain refuses the observation,
  /// the stream is as it was.
  template <class... Observation>
    requires Accepts<C, Observation...>
  void push(const Observation&... observation) {
    chain().push(observation...);
    advance();
  }

  /// Takes the chain's next step. `arriving`, if given, has an entry for each state and gets
  /// `relative()` as it was before this step's unary factors, up to a common factor.
  /// Throws InvalidInput if there is no such step, or if it has NaN or plus infinity.
  void advance(std::span<Value> arriving = {}) {
    if (steps_ >= chain().length()) {
      throw InvalidInput("there is no step {} to take: the chain has {} steps", steps_,
                         chain().length());
    }
    if (!arriving.empty() && arriving.size() != chain().states(steps_)) {
      throw InvalidInput("step {} has {} states, but there is room for {}", steps_,
                         chain().states(steps_), arriving.size());
    }
    if (!stepper_) {
      const auto& source = held_->source.emplace(held_->chain);
      stepper_ = detail::run<isa>(detail::StepperJob<S>{semiring_, source});
    }
    message_ = stepper_->take(steps_, arriving);
    if constexpr (knows_zero) {
      if (!impossible_at_ && std::ranges::all_of(message_, zero_test())) impossible_at_ = steps_;
    }
    ++steps_;
  }

  /// Goes back to before the first step, and keeps its memory.
  void rewind() {
    steps_ = 0;
    message_ = {};
    impossible_at_.reset();
  }

  /// The forward message of the newest step, up to the factor `scale()`, until the next step.
  std::span<const Value> relative() const { return message_; }
  Value scale() const { return steps_ == 0 ? semiring_.one() : stepper_->scale(); }

  /// The total if the sequence ended here, final factors included. O(K) time.
  /// Throws InvalidInput before the first step.
  Value total() const {
    if (steps_ == 0) throw InvalidInput("the stream has no steps; a total needs at least one");
    return stepper_->total();
  }

  /// The first step whose message was all zero(), if there has been one.
  std::optional<std::size_t> impossible_at() const {
    static_assert(knows_zero, "to recognise zero(), this semiring's Value needs an operator==");
    return impossible_at_;
  }

  /// Throws ImpossibleSequence if there has been such a step.
  void require_possible() const {
    if (const auto step = impossible_at()) throw ImpossibleSequence(*step);
  }

 private:
  static constexpr bool knows_zero =
      Rescalable<S> || std::equality_comparable<Value> || Flat<Value, Real>;

  auto zero_test() const {
    if constexpr (Rescalable<S>) {
      return [this](const Value& value) { return semiring_.level(value) == -infinity<Real>; };
    } else {
      return [zero = semiring_.zero()](const Value& value) {
        return detail::same_value<S>(value, zero);
      };
    }
  }

  /// What the stepper refers to, which must stay where it is when the stream moves.
  struct Held {
    explicit Held(C given) : chain(std::forward<C>(given)) {}

    C chain;
    std::optional<detail::SourceOf<Real, std::remove_cvref_t<C>>> source;
  };

  S semiring_;
  std::unique_ptr<Held> held_;
  std::unique_ptr<detail::Stepper<S>> stepper_;
  std::span<const Value> message_;
  std::size_t steps_ = 0;
  std::optional<std::size_t> impossible_at_;
};

template <Semiring S, ChainHolder C>
Stream(S, C&&) -> Stream<S, C>;

}  // namespace trellis
