#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <trellis/detail/inline.hpp>
#include <trellis/detail/kept_sweep.hpp>
#include <trellis/detail/shuffle.hpp>
#include <trellis/detail/sweep.hpp>
#include <trellis/semirings/detail/move_counter.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <vector>

namespace trellis::detail {

/// Sum-product marginals, normalised and counted as the backward sweep meets the forward messages.
template <class L, class Query>
class PosteriorPass {
  using Real = typename L::Real;
  using N = typename L::N;
  using Value = typename L::Value;
  static constexpr bool lowered = IsLowered<typename L::Ring>;
  using Summary = typename Query::Summary;

 public:
  PosteriorPass(const typename L::Ring& semiring, Query& query)
      : query_(query),
        constant_(query.source.constant_transitions()),
        forward_(semiring, query.source),
        backward_(semiring, query.source, forward_.unaries()),
        counter_(backward_.transitions()),
        chunk_(L::sequences == 1 ? 1 : std::bit_floor(divide_up(256, query.states))),
        rows_((chunk_ * L::packs(query.states)) + L::width, N(0)) {}

  bool run(Group group) {
    for (std::size_t lane = 0; lane < group.size(); ++lane) query_.reset(summaries_[lane], lane);
    forward_.unaries()->retain(longest(group));
    // The last move of a piece leads into the margin, but needs no forward message there.
    if (!forward_.run(group, kept_offsets(group), [&](Group part) { return come_back(part); }))
      return false;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      std::swap(summaries_[lane].forward, forward_.piece(lane));
      std::swap(summaries_[lane].backward, backward_.piece(lane));
    }
    return true;
  }

  Summary& summary(std::size_t lane) { return summaries_[lane]; }

 private:
  bool come_back(Group group) {
    const StepRange offsets = kept_offsets(group);
    for (std::size_t lane = 0; query_.request.fold != nullptr && lane < group.size(); ++lane) {
      blocks_[lane].reshape(group[lane].kept.length(), query_.states);
      if (!constant_) std::ranges::fill(blocks_[lane].entries(), 0);
    }
    // Between checkpoints, the sweep goes on from where the segment after this one left off.
    const bool resumed = L::sequences == 1 && !group[0].is_last_piece();
    const std::span<const Value> opening(carried_.data(), resumed ? carried_.size() : 0);
    const bool writing = query_.request.rows || query_.request.fold != nullptr;
    change_ = offsets.end - 1;
    const auto arrived = [this, group, offsets, writing](std::size_t offset, const auto& seen) {
      if (offset >= offsets.end) return;
      meet(group, offset, seen);
      if (writing && ((offset & (chunk_ - 1)) == 0 || offset == offsets.first)) {
        write_rows(group, offset);
      }
    };
    const bool held =
        backward_.run(group, {.stop = offsets.first, .opening = opening}, arrived, unobserved);
    if (L::sequences == 1 && !group[0].is_first_piece()) {
      L::copy(backward_.recurrence().arriving().data(), states_at(group, 0), 0, carried_);
    }
    empty_counter(group);
    if (!held) return false;
    for (std::size_t lane = 0; query_.request.fold != nullptr && lane < group.size(); ++lane) {
      query_.fold_in(summaries_[lane].folded,
                     query_.request.fold->map(group[lane].kept, blocks_[lane]));
    }
    return true;
  }

  std::size_t states_at(Group group, std::size_t offset) const {
    return constant_ ? query_.states : query_.source.states(group[0].swept.first + offset);
  }

  N* row_at(std::size_t offset) { return &rows_[(offset & (chunk_ - 1)) * query_.states]; }

  TRELLIS_IN_STEP void meet(Group group, std::size_t offset, const auto& seen) {
    const auto* const before = forward_.row(offset);
    const auto after = seen.arriving();
    if (after.size() >= 16) forward_.prefetch_before(offset);
    N* const row = row_at(offset);
    N level = 0;
    N sum = 0;
    if constexpr (lowered) {
      for_each_index(after, [&](std::size_t i) { sum = multiply_add(before[i], after[i], sum); });
    } else {
      level = -infinity<Real>;
      for (std::size_t i = 0; i < after.size(); ++i)
        level = max(level, before[i].exponent + after[i].exponent);
      level = Scaled<N>::finite_level(L::highest(level));
      for (std::size_t i = 0; i < after.size(); ++i) {
        const Scaled<N> both{before[i].mantissa * after[i].mantissa,
                             before[i].exponent + after[i].exponent};
        sum += row[i] = both.relative_to(level);
      }
    }
    sum = L::reduce(sum, std::plus{});
    if constexpr (lowered) backward_.recurrence().gauge().rest_on(sum);
    const N share = lowered ? 1 / sum : select(sum > 0, 1 / sum, N(0));
    for_each_index(after, [&](std::size_t i) {
      if constexpr (lowered) {
        row[i] = (before[i] * after[i]) * share;
      } else {
        row[i] *= share;
      }
    });
    if (offset == change_) aim(group, offset);
    if (any_moving_) count_moves(group, offset, seen.message(), level, share * L::spread(moving_));
  }

  /// At an offset near the end of some window: notes which lanes answer for their moves from here
  /// on, and keeps the rows at the ends of sequences.
  [[gnu::noinline]] void aim(Group group, std::size_t offset) {
    any_moving_ = false;
    change_ = 0;
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      const Window& window = window_in(group, lane);
      const std::size_t step = window.swept.first + offset;
      const bool kept = lane < group.size() && step >= window.kept.first && step < window.kept.end;
      const bool moving = kept && step + 1 < window.whole.end && query_.wants_moves();
      moving_[lane] = moving ? 1 : 0;
      any_moving_ |= moving;
      if (kept && step == window.whole.first)
        keep_row(group, offset, lane, summaries_[lane].first_row);
      if (kept && step + 1 == window.whole.end)
        keep_row(group, offset, lane, summaries_[lane].last_row);
      const auto [first, end] = window.kept;
      for (const std::size_t mark : {end - 1, end - 2, first, first - 1}) {
        if (mark >= window.swept.first && mark < step)
          change_ = max(change_, mark - window.swept.first);
      }
    }
  }

  void keep_row(Group group, std::size_t offset, std::size_t lane, std::vector<double>& copy) {
    copy.resize(states_at(group, offset));
    for (std::size_t state = 0; state < copy.size(); ++state) {
      copy[state] = L::template get<Real>(row_at(offset), state, lane);
    }
  }

  /// Writes out the rows from `offset` to the end of its chunk, in the lanes that answer for them.
  [[gnu::noinline]] void write_rows(Group group, std::size_t offset) {
    const std::size_t states = states_at(group, offset);
    const std::size_t steps = chunk_ - (offset & (chunk_ - 1));
    std::array<LaneTarget<Real>, L::sequences> targets{};
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const Window& window = group[lane];
      const std::size_t step = window.swept.first + offset;
      const std::size_t first = std::max(step, window.kept.first);
      const std::size_t end = std::min(step + steps, window.kept.end);
      if (first >= end) continue;
      targets[lane] = {query_.request.rows ? &query_.result.probabilities(first, 0)
                                           : &blocks_[lane](first - window.kept.first, 0),
                       (first - step) * states, (end - step) * states};
    }
    if constexpr (L::sequences > 1) {
      write_columns(row_at(offset), targets);
    } else if (targets[0].row != nullptr) {
      std::memcpy(targets[0].row, row_at(offset), states * sizeof(Real));
    }
  }

  TRELLIS_IN_STEP void count_moves(Group group, std::size_t offset, auto onward, N level, N share) {
    if (constant_ && query_.request.pairs.empty()) {
      share = counter_.add(forward_.row(offset), onward, level, share);
      if (offset % 1024 == 1023) empty_counter(group);  // In float, longer sums lose digits.
      if (lowered || !any(share > 0)) return;
    }
    make_room(onward_, onward.size());
    for_each_index(onward, [&](std::size_t i) { onward_[i] = onward[i]; });
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const Real own_share = L::template get<Real>(&share, 0, lane);
      if (own_share > 0) count_each_move(group[lane], lane, offset, own_share);
    }
  }

  [[gnu::noinline]] void empty_counter(Group group) {
    const std::size_t together = query_.shares_moves() ? group.size() : 1;
    counter_.empty_into(group.size(), together, [&](std::size_t lane, std::size_t arc) -> double& {
      return query_.cell(summaries_[lane].moves, backward_.transitions().arcs()[arc], arc);
    });
  }

  [[gnu::noinline]] void count_each_move(const Window& window, std::size_t lane, std::size_t offset,
                                         Real share) {
    const auto& matrix = backward_.transitions();
    const auto arcs = matrix.arcs();
    const auto* const before = forward_.row(offset);
    const auto* const onward = onward_.data();
    arc_weights_.resize(arcs.size());
    arc_shares_.resize(arcs.size());
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      arc_weights_[i] = L::get(before, arcs[i].from, lane) *
                        (matrix.weight_of(i) * L::get(onward, arcs[i].to, lane));
    }
    if constexpr (lowered) {
      for (std::size_t i = 0; i < arcs.size(); ++i) arc_shares_[i] = arc_weights_[i] * share;
    } else {
      normalise<Real>(arc_weights_, arc_shares_);
    }
    const auto pairs = query_.request.pairs;
    Table<double>& moves = summaries_[query_.shares_moves() ? 0 : lane].moves;
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      if (moves.rows() > 0) query_.cell(moves, arcs[i], i) += arc_shares_[i];
      if (!pairs.empty())
        query_.cell(pairs[window.swept.first + offset], arcs[i], i) = arc_shares_[i];
    }
  }

  Query& query_;
  bool constant_;
  KeptSweep<L> forward_;
  Sweep<L, Direction::backward> backward_;
  MoveCounter<L> counter_;
  std::array<Summary, L::sequences> summaries_;
  std::size_t chunk_;  ///< How many steps' rows are written out at once: a power of two.
  Buffer<N> rows_;
  Buffer<Value> carried_;

  std::size_t change_ = 0;  ///< The next offset at which to aim.
  bool any_moving_ = false;
  std::array<Real, L::sequences> moving_{};
  std::array<Table<Real>, L::sequences> blocks_;

  Buffer<typename L::Pack> onward_;
  std::vector<Value> arc_weights_;
  std::vector<Real> arc_shares_;
};

}  // namespace trellis::detail
