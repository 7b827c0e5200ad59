#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <trellis/detail/kept_sweep.hpp>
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
        row_(L::packs(query.states)),
        spare_row_(query.states) {}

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
      const std::size_t steps = group[lane].kept.length();
      if (blocks_[lane].rows() != steps || !constant_)
        blocks_[lane] = Table<Real>(steps, query_.states);
    }
    // Between checkpoints, the sweep goes on from where the segment after this one left off.
    const bool resumed = L::sequences == 1 && !group[0].is_last_piece();
    const std::span<const Value> opening(carried_.data(), resumed ? carried_.size() : 0);
    change_ = offsets.end - 1;
    const auto arrived = [&](std::size_t offset) {
      if (offset < offsets.end) meet(group, offset);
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

  [[gnu::always_inline]] void meet(Group group, std::size_t offset) {
    const auto* const before = forward_.row(offset);
    const auto after = backward_.recurrence().arriving();
    N* const row = row_.data();
    N level = 0;
    N sum = 0;
    if constexpr (lowered) {
      for (std::size_t i = 0; i < after.size(); ++i) sum += row[i] = before[i] * after[i];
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
    if constexpr (lowered) backward_.recurrence().gauge().require(sum);
    const N share = select(sum > 0, 1 / sum, N(0));
    for (std::size_t i = 0; i < after.size(); ++i) row[i] *= share;
    if (offset == change_) aim(group, offset);
    if (query_.request.rows || query_.request.fold != nullptr) write_rows(states_at(group, offset));
    if (any_moving_) count_moves(group, offset, level, share * L::spread(moving_));
  }

  /// At an offset near the end of some window: notes where each lane's rows go from here on, and
  /// which lanes answer for their moves.
  [[gnu::noinline]] void aim(Group group, std::size_t offset) {
    aimed_ = true;
    any_moving_ = false;
    change_ = 0;
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      const Window& window = window_in(group, lane);
      const std::size_t step = window.swept.first + offset;
      const bool kept = lane < group.size() && step >= window.kept.first && step < window.kept.end;
      const bool moving = kept && step + 1 < window.whole.end && query_.wants_moves();
      moving_[lane] = moving ? 1 : 0;
      any_moving_ |= moving;
      out_[lane] = spare_row_.data();
      out_stride_[lane] = kept ? query_.states : 0;
      if (kept && query_.request.rows) out_[lane] = &query_.result.probabilities(step, 0);
      if (kept && query_.request.fold != nullptr)
        out_[lane] = &blocks_[lane](step - window.kept.first, 0);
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

  void keep_row(Group group, std::size_t offset, std::size_t lane,
                std::vector<double>& copy) const {
    copy.resize(states_at(group, offset));
    for (std::size_t state = 0; state < copy.size(); ++state) {
      copy[state] = L::template get<Real>(row_.data(), state, lane);
    }
  }

  /// Each lane's next row lies before this one, unless it is aimed anew.
  void write_rows(std::size_t states) {
    const N* const row = row_.data();
    const bool fresh = std::exchange(aimed_, false);
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      Real* const out = out_[lane] -= fresh ? 0 : out_stride_[lane];
#pragma GCC unroll 4
      for (std::size_t state = 0; state < states; ++state) {
        out[state] = L::template get<Real>(row, state, lane);
      }
    }
  }

  void count_moves(Group group, std::size_t offset, N level, N share) {
    if (constant_ && query_.request.pairs.empty()) {
      share = counter_.add(forward_.row(offset), backward_.recurrence().message(), level, share);
      if (offset % 1024 == 1023) empty_counter(group);  // In float, longer sums lose digits.
      if (!any(share > 0)) return;
    }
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
    const auto* const onward = backward_.recurrence().message().data();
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
  Buffer<N> row_;
  Buffer<Value> carried_;

  std::size_t change_ = 0;  ///< The next offset at which to aim.
  bool aimed_ = false;
  bool any_moving_ = false;
  std::array<Real, L::sequences> moving_{};
  std::array<Real*, L::sequences> out_{};
  std::array<std::size_t, L::sequences> out_stride_{};
  std::vector<Real> spare_row_;
  std::array<Table<Real>, L::sequences> blocks_;

  std::vector<Value> arc_weights_;
  std::vector<Real> arc_shares_;
};

}  // namespace trellis::detail
