#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <optional>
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

  /// After a forward run, the total of the sequence whose last piece was in this lane.
  const Value& total(std::size_t lane) const { return pieces_[lane].gain; }

  /// Calls `arrived(offset)` before each unary factor is absorbed and `absorbed(offset)` after.
  /// Pieces of a sequence must come in order. Returns false if a seam between them fails.
  template <class Arrived, class Absorbed>
  bool run(Group group, Arrived arrived, Absorbed absorbed) {
    const std::size_t length = longest(group);
    const std::size_t block = unaries_.block_length();
    const Window& lead = group[0];
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      recurrence_.start(lane, opening_.at(window_in(group, lane)));
    }
    std::size_t event = 0;
    for (std::size_t done = 0; done < length;) {
      const std::size_t until = std::min(done + block, length);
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
    return join(group);
  }

 private:
  /// Going backward, a shorter window idles until the sweep reaches its last step.
  void start_shorter(Group group, std::size_t offset) {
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
      if (!window.is_first_piece() && reached(window.kept.first - shift)) {
        copy_message(lane, piece.left);
        recurrence_.forget_scale(lane);
      }
      if (!window.is_last_piece() && reached(window.kept.end - shift)) {
        copy_message(lane, piece.right);
        piece.gain = recurrence_.scale(lane);
      }
      if (reached(window.swept.length() - 1) && forward && window.is_last_piece()) {
        if (!closed) closed = recurrence_.close(closing_.at(window));
        piece.gain = semiring_.times(recurrence_.scale(lane), L::get(&*closed, 0, lane));
      }
    }
    return next;
  }

  void copy_message(std::size_t lane, Buffer<Value>& copy) const {
    const auto message = recurrence_.message();
    make_room(copy, message.size());
    for (std::size_t state = 0; state < copy.size(); ++state) {
      copy[state] = L::get(message.data(), state, lane);
    }
  }

  /// Checks each piece against the one before, and makes the gains cumulative.
  bool join(Group group) {
    if constexpr (Cuttable<S> && L::sequences > 1) {
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        Piece<S>& piece = pieces_[lane];
        if (!group[lane].is_first_piece()) {
          const auto ratio = proportion(semiring_, previous_.right, piece.left);
          if (!ratio) return false;
          if (forward)
            piece.gain = semiring_.times(previous_.gain, semiring_.times(*ratio, piece.gain));
        }
        if (!group[lane].is_last_piece()) previous_ = piece;
      }
    }
    return true;
  }

  S semiring_;
  Recurrence<L, !forward && !Commutative<S>> recurrence_;
  Transitions<typename L::Shared> transitions_;
  Unaries<L> unaries_;
  Boundary<S> opening_;
  Boundary<S> closing_;
  std::array<Piece<S>, L::sequences> pieces_{};
  Piece<S> previous_{};
};

/// A forward sweep that keeps its messages, without their scales, for a pass that comes back.
template <class L>
class KeptSweep : public Sweep<L, Direction::forward> {
 public:
  KeptSweep(const typename L::Ring& semiring, const Source<typename L::Real>& source)
      : Sweep<L, Direction::forward>(semiring, source), stride_(L::packs(most_states(source))) {}

  bool run(Group group) {
    make_room(rows_, longest(group) * stride_);
    return Sweep<L, Direction::forward>::run(group, unobserved, [&](std::size_t offset) {
      auto* copy = &rows_[offset * stride_];
      for (const auto& pack : this->recurrence().message()) *copy++ = pack;
    });
  }

  const typename L::Pack* row(std::size_t offset) const { return &rows_[offset * stride_]; }

 private:
  std::size_t stride_;
  Buffer<typename L::Pack> rows_;
};

}  // namespace trellis::detail
