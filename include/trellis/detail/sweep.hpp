#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <trellis/detail/boundary.hpp>
#include <trellis/detail/recurrence.hpp>
#include <trellis/detail/seams.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/detail/unaries.hpp>
#include <trellis/detail/window.hpp>
#include <utility>

namespace trellis::detail {

inline constexpr auto unobserved = [](std::size_t /*offset*/) {};

/// Runs the recurrence over a group of windows, in either direction.
template <class L, Direction direction>
class Sweep {
  using S = typename L::Ring;
  using Value = typename L::Value;
  static constexpr bool forward = direction == Direction::forward;

 public:
  Sweep(const S& semiring, const Source<typename L::Real>& source)
      : semiring_(semiring),
        recurrence_(semiring),
        transitions_(semiring, source, direction, L::block),
        unaries_(semiring, source),
        opening_(semiring, source, forward ? Factor::initial : Factor::final),
        closing_(semiring, source, forward ? Factor::final : Factor::initial) {}

  const auto& recurrence() const { return recurrence_; }
  const auto& transitions() const { return transitions_; }
  Boundary<S>& closing() { return closing_; }

  /// What the last run found in one lane. After a forward run over a whole sequence, its gain is
  /// the total.
  Piece<S>& piece(std::size_t lane) { return pieces_[lane]; }

  /// Where a run ends and, if not from the window's own boundary, what it starts from.
  struct Extent {
    std::size_t stop;
    std::span<const Value> opening;
  };

  /// Calls `arrived(offset)` before each unary factor is absorbed and `absorbed(offset)` after.
  template <class Arrived, class Absorbed>
  void run(Group group, Arrived arrived, Absorbed absorbed) {
    run(group, {forward ? longest(group) - 1 : 0, {}}, arrived, absorbed);
  }

  template <class Arrived, class Absorbed>
  [[gnu::flatten, gnu::noinline]] void run(Group group, Extent extent, Arrived arrived,
                                           Absorbed absorbed) {
    const std::size_t length = longest(group);
    const std::size_t steps = forward ? extent.stop + 1 : length - extent.stop;
    const std::size_t block = unaries_.block_length();
    const Window& lead = group[0];
    start(group, extent.opening);
    std::size_t event = 0;
    for (std::size_t done = 0; done < steps;) {
      const std::size_t until = std::min(done + block, steps);
      unaries_.fetch(group,
                     forward ? StepRange{done, until} : StepRange{length - until, length - done});
      for (; done < until; ++done) {
        const std::size_t offset = forward ? done : length - 1 - done;
        if (done > 0) {
          transitions_.load(lead.swept.first + offset - (forward ? 1 : 0), lead.whole.first);
          recurrence_.transit(transitions_);
          if (!forward && done == event) start_shorter(group, offset);
        }
        arrived(offset);
        recurrence_.absorb(unaries_.row(offset), offset);
        absorbed(offset);
        if (done == event) event = record(group, offset, length);
      }
    }
  }

 private:
  [[gnu::noinline]] void start(Group group, std::span<const Value> opening) {
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      recurrence_.start(lane, opening.empty() ? opening_.at(window_in(group, lane)) : opening);
    }
  }

  /// Going backward, a shorter window idles until the sweep reaches its last step.
  [[gnu::noinline]] void start_shorter(Group group, std::size_t offset) {
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      if (offset + 1 == group[lane].swept.length())
        recurrence_.start(lane, opening_.at(group[lane]));
    }
  }

  /// Notes what the windows need from this offset, and returns how many steps into the sweep the
  /// next such offset is.
  [[gnu::noinline]] std::size_t record(Group group, std::size_t offset, std::size_t length) {
    std::size_t next = length;
    const auto reached = [&](std::size_t mark) {
      if (forward ? mark > offset : mark < offset) {
        next = std::min(next, forward ? mark : length - 1 - mark);
      }
      return mark == offset;
    };
    std::optional<typename L::Pack> closed;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const Window& window = group[lane];
      Piece<S>& piece = pieces_[lane];
      const std::size_t shift = window.swept.first + (forward ? 1 : 0);
      const auto message = recurrence_.message();
      if (L::sequences > 1 && !window.is_first_piece() && reached(window.kept.first - shift)) {
        L::copy(message.data(), message.size(), lane, piece.left);
        recurrence_.forget_scale(lane);
      }
      if (L::sequences > 1 && !window.is_last_piece() && reached(window.kept.end - shift)) {
        L::copy(message.data(), message.size(), lane, piece.right);
        piece.gain = recurrence_.scale(lane);
      }
      if (reached(window.swept.length() - 1) && forward && window.is_last_piece()) {
        if (!closed) closed = recurrence_.close(closing_.at(window));
        piece.gain = semiring_.times(recurrence_.scale(lane), L::get(&*closed, 0, lane));
      }
    }
    return next;
  }

  S semiring_;
  Recurrence<L, !forward && !Commutative<S>> recurrence_;
  Transitions<typename L::Shared> transitions_;
  Unaries<L> unaries_;
  Boundary<S> opening_;
  Boundary<S> closing_;
  std::array<Piece<S>, L::sequences> pieces_{};
};

}  // namespace trellis::detail
