#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <trellis/detail/boundary.hpp>
#include <trellis/detail/inline.hpp>
#include <trellis/detail/recurrence.hpp>
#include <trellis/detail/seams.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/detail/unaries.hpp>
#include <trellis/detail/window.hpp>
#include <utility>

namespace trellis::detail {

inline constexpr auto unobserved = [](std::size_t /*offset*/, const auto& /*seen*/) {};

/// Runs the recurrence over a group of windows, in either direction.
template <class L, Direction direction>
class Sweep {
  using S = typename L::Ring;
  using Value = typename L::Value;
  static constexpr bool forward = direction == Direction::forward;

 public:
  /// Two sweeps over the same groups may share their `unaries`.
  Sweep(const S& semiring, const Source<typename L::Real>& source,
        std::shared_ptr<Unaries<L>> unaries = nullptr)
      : semiring_(semiring),
        recurrence_(semiring),
        transitions_(semiring, source, direction, L::block),
        unaries_(unaries ? std::move(unaries) : std::make_shared<Unaries<L>>(semiring, source)),
        opening_(semiring, source, forward ? Factor::initial : Factor::final),
        closing_(semiring, source, forward ? Factor::final : Factor::initial) {}

  auto& recurrence() { return recurrence_; }
  const auto& unaries() const { return unaries_; }
  const auto& transitions() const { return transitions_; }
  Boundary<S>& closing() { return closing_; }

  /// What the last run found in one lane. After a forward run over a whole sequence, its gain is
  /// the total.
  Piece<Exact<S>>& piece(std::size_t lane) { return pieces_[lane]; }

  /// Where a run ends and, if not from the window's own boundary, what it starts from.
  struct Extent {
    std::size_t stop;
    std::span<const Value> opening;
  };

  /// Calls `arrived(offset, seen)` before each unary factor is absorbed and `absorbed(offset,
  /// seen)` after, where `seen` has the recurrence's `arriving()` and `message()`. Returns false if
  /// it gave up, which only a Lowered sweep does.
  template <class Arrived, class Absorbed>
  bool run(Group group, Arrived arrived, Absorbed absorbed) {
    return run(group, {forward ? longest(group) - 1 : 0, {}}, arrived, absorbed);
  }

  template <class Arrived, class Absorbed>
  bool run(Group group, Extent extent, Arrived arrived, Absorbed absorbed) {
    // Inlining everything pays for values in registers. For others it takes minutes to compile.
    if constexpr (L::block > 1) {
      return take_steps_inlined(group, extent, arrived, absorbed);
    } else {
      return take_steps(group, extent, arrived, absorbed);
    }
  }

 private:
  template <class... Arguments>
  [[gnu::flatten, gnu::noinline]] bool take_steps_inlined(Arguments... arguments) {
    return take_steps(arguments...);
  }

  template <class Arrived, class Absorbed>
  TRELLIS_IN_STEP bool take_steps(Group group, Extent extent, Arrived arrived, Absorbed absorbed) {
    const std::size_t length = longest(group);
    const std::size_t steps = forward ? extent.stop + 1 : length - extent.stop;
    const auto offset_at = [&](std::size_t done) { return forward ? done : length - 1 - done; };
    Unaries<L>& unaries = *unaries_;
    const std::size_t block = unaries.block_length();
    const Window& lead = group[0];
    start(group, extent.opening);
    std::size_t mark = offset_at(0);
    for (std::size_t done = 0; done < steps;) {
      const std::size_t first = offset_at(done) / block * block;
      const StepRange fetched{first, std::min(first + block, length)};
      unaries.fetch(group, fetched);
      const auto rows = unaries.rows();
      for (const std::size_t until = std::min(done + fetched.length(), steps); done < until;
           ++done) {
        if (L::few_states > 0 && done > 1 && transitions_.output_packs() <= L::few_states) {
          const std::size_t from = offset_at(done);
          const std::size_t unmarked = std::min(until - done, forward ? mark - from : from - mark);
          done += take_few<L::few_states>(from, unmarked, rows, arrived, absorbed);
          if (done == until) break;
        }
        const std::size_t offset = offset_at(done);
        const auto unary = rows(offset);
        if (done > 0) {
          transitions_.load(lead.swept.first + offset - (forward ? 1 : 0), lead.whole.first);
          recurrence_.transit(transitions_, unary);
        }
        const bool marked = offset == mark;
        if (marked) mark = meet_edges(group, offset, done > 0);
        arrived(offset, recurrence_);
        recurrence_.absorb(unary, offset);
        absorbed(offset, recurrence_);
        if (forward && marked) close(group, offset);
      }
      if constexpr (IsLowered<S>) {
        if (!recurrence_.gauge().held()) return false;
      }
    }
    return true;
  }

  /// Finds the copy of the recurrence for this many states, and returns how many steps it took.
  template <std::size_t states, class... Arguments>
  std::size_t take_few([[maybe_unused]] Arguments... arguments) {
    if constexpr (states < 2) {
      return 0;
    } else {
      if (transitions_.output_packs() < states) return take_few<states - 1>(arguments...);
      return recurrence_.template run_in_registers<states, direction>(transitions_.square(),
                                                                      arguments...);
    }
  }

  [[gnu::noinline]] void start(Group group, std::span<const Value> opening) {
    if constexpr (IsLowered<S>) recurrence_.gauge().reset();
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      recurrence_.start(lane, opening.empty() ? opening_.at(window_in(group, lane)) : opening);
    }
  }

  /// Does what the windows with a seam or an end at this offset need, and returns the next offset
  /// at which any has one.
  [[gnu::noinline]] std::size_t meet_edges(Group group, std::size_t offset, bool under_way) {
    std::size_t next = forward ? longest(group) : 0;
    const auto reached = [&](std::size_t edge) {
      if (forward && edge > offset) next = std::min(next, edge);
      if (!forward && edge < offset) next = std::max(next, edge);
      return edge == offset;
    };
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const Window& window = group[lane];
      // Going backward, a shorter window idles until the sweep reaches its last step.
      if (reached(window.swept.length() - 1) && !forward && under_way) {
        recurrence_.start(lane, opening_.at(window));
      }
      if constexpr (L::sequences > 1) {
        const std::size_t shift = window.swept.first + (forward ? 1 : 0);
        if (!window.is_first_piece() && reached(window.kept.first - shift)) {
          copy_arriving(lane, pieces_[lane].left);
          recurrence_.gauge().forget(lane);
        }
        if (!window.is_last_piece() && reached(window.kept.end - shift)) {
          copy_arriving(lane, pieces_[lane].right);
          pieces_[lane].gain = recurrence_.scale(lane);
        }
      }
    }
    return next;
  }

  void copy_arriving(std::size_t lane, Buffer<ValueOf<Exact<S>>>& copy) const {
    const auto arriving = recurrence_.arriving();
    make_room(copy, arriving.size());
    for (std::size_t state = 0; state < copy.size(); ++state) {
      copy[state] = exact_value(semiring_, L::get(arriving.data(), state, lane));
    }
  }

  /// Takes the totals of the sequences that end here.
  [[gnu::noinline]] void close(Group group, std::size_t offset) {
    std::optional<typename L::Pack> closed;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      if (offset + 1 != group[lane].swept.length() || !group[lane].is_last_piece()) continue;
      if (!closed) closed = recurrence_.close(closing_.at(group[lane]));
      const Value sum = L::get(&*closed, 0, lane);
      if constexpr (IsLowered<S>) recurrence_.gauge().require(semiring_.size(sum));
      pieces_[lane].gain =
          exact(semiring_).times(recurrence_.scale(lane), exact_value(semiring_, sum));
    }
  }

  S semiring_;
  Recurrence<L, !forward && !Commutative<S>> recurrence_;
  Transitions<typename L::Shared> transitions_;
  std::shared_ptr<Unaries<L>> unaries_;
  Boundary<S> opening_;
  Boundary<S> closing_;
  std::array<Piece<Exact<S>>, L::sequences> pieces_{};
};

}  // namespace trellis::detail
