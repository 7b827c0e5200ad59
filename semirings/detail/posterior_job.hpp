#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <trellis/detail/schedule.hpp>
#include <trellis/detail/sweep.hpp>
#include <trellis/semirings/counts.hpp>
#include <trellis/semirings/detail/move_counter.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <vector>

namespace trellis::detail {

template <std::floating_point Real>
struct PosteriorOutput {
  Counts counts;
  Posteriors<Real> posteriors;
  /// One zeroed table for each step but the last, if pair posteriors are wanted.
  std::span<Table<Real>> pairs;
};

/// Sum-product marginals, normalised and counted as the backward sweep meets the forward messages.
template <class L>
class PosteriorPass {
  using Real = typename L::Real;
  using N = typename L::N;
  using Value = typename L::Value;

 public:
  static constexpr bool looks_ahead = true;

  PosteriorPass(const SumProduct<Real>& semiring, const Source<Real>& source,
                PosteriorOutput<Real>& output)
      : source_(source),
        output_(output),
        states_(output.posteriors.probabilities.columns()),
        constant_(source.constant_transitions()),
        counting_(output.counts != Counts::none),
        forward_(semiring, source),
        backward_(semiring, source),
        counter_(backward_.transitions()),
        row_(L::packs(states_)) {}

  bool run(Group group) {
    if (!forward_.run(group)) return false;
    if (counting_) {
      moves_.resize(group.size(), Table<double>(states_, states_));
      for (auto& table : moves_) std::ranges::fill(table.entries(), 0);
    }
    const bool held =
        backward_.run(group, [&](std::size_t offset) { meet(group, offset); }, unobserved);
    counter_.empty_into(moves_);
    if (!held) return false;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const Window& window = group[lane];
      if (counting_) count(window, moves_[lane]);
      if (window.is_last_piece()) {
        output_.posteriors.log_likelihood[window.sequence] = log(forward_.total(lane));
      }
    }
    return true;
  }

 private:
  void meet(Group group, std::size_t offset) {
    const auto* const before = forward_.row(offset);
    const auto after = backward_.recurrence().arriving();
    N* const row = row_.data();
    N level = -infinity<Real>;
    for (std::size_t i = 0; i < after.size(); ++i) {
      level = max(level, before[i].exponent + after[i].exponent);
    }
    level = Scaled<N>::finite_level(L::highest(level));
    N sum = 0;
    for (std::size_t i = 0; i < after.size(); ++i) {
      const Scaled<N> both{before[i].mantissa * after[i].mantissa,
                           before[i].exponent + after[i].exponent};
      sum += row[i] = both.relative_to(level);
    }
    sum = L::reduce(sum, std::plus{});
    const N share = select(sum > 0, 1 / sum, N(0));
    for (std::size_t i = 0; i < after.size(); ++i) row[i] *= share;
    if (write_rows(group, offset) && (counting_ || !output_.pairs.empty())) {
      count_moves(group, offset, level, share * L::spread(moving_));
    }
  }

  /// Also notes the lanes that answer for a move out of this offset, and says if there are any.
  bool write_rows(Group group, std::size_t offset) {
    const std::size_t states = constant_ ? states_ : source_.states(group[0].swept.first + offset);
    const N* const row = row_.data();
    bool any_moving = false;
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      const Window& window = window_in(group, lane);
      const std::size_t step = window.swept.first + offset;
      const bool kept = lane < group.size() && step >= window.kept.first && step < window.kept.end;
      const bool moving = kept && step + 1 < window.whole.end;
      // A needless store would stall the load of the whole register.
      if (moving != (moving_[lane] > 0)) moving_[lane] = moving ? 1 : 0;
      any_moving |= moving;
      if (!kept) continue;
      Real* const out = &output_.posteriors.probabilities(step, 0);
      for (std::size_t state = 0; state < states; ++state) {
        out[state] = L::template get<Real>(row, state, lane);
      }
    }
    return any_moving;
  }

  void count_moves(Group group, std::size_t offset, N level, N share) {
    if (constant_ && output_.pairs.empty()) {
      share = counter_.add(forward_.row(offset), backward_.recurrence().message(), level, share);
      if (offset % 1024 == 0) counter_.empty_into(moves_);  // In float, longer sums lose digits.
      if (!any(share > 0)) return;
    }
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      if (L::template get<Real>(&share, 0, lane) > 0) count_each_move(group[lane], lane, offset);
    }
  }

  [[gnu::noinline]] void count_each_move(const Window& window, std::size_t lane, std::size_t offset) {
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
    normalise<Real>(arc_weights_, arc_shares_);
    const auto pairs = output_.pairs;
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      if (counting_) moves_[lane](arcs[i].from, arcs[i].to) += arc_shares_[i];
      if (!pairs.empty()) pairs[window.swept.first + offset](arcs[i].from, arcs[i].to) = arc_shares_[i];
    }
  }

  /// A sequence's counts are held back until its last seam has held.
  void count(const Window& window, const Table<double>& moves) {
    const auto add = [](auto&& sums, const auto& terms) {
      for (std::size_t i = 0; i < terms.size(); ++i) sums[i] += terms[i];
    };
    const auto& probabilities = output_.posteriors.probabilities;
    if (window.is_first_piece()) {
      pending_moves_ = moves;
    } else {
      add(pending_moves_.entries(), moves.entries());
    }
    if (!window.is_last_piece()) return;
    auto& counts =
        output_.posteriors.counts[output_.counts == Counts::pooled ? 0 : window.sequence];
    add(counts.initial, probabilities.row(window.whole.first));
    add(counts.transitions.entries(), pending_moves_.entries());
    // Every visit but the last is followed by a move.
    add(counts.occupancy, probabilities.row(window.whole.end - 1));
    for (std::size_t from = 0; from < states_; ++from) {
      for (const double count : pending_moves_.row(from)) counts.occupancy[from] += count;
    }
  }

  const Source<Real>& source_;
  PosteriorOutput<Real>& output_;
  std::size_t states_;
  bool constant_;
  bool counting_;
  KeptSweep<L> forward_;
  Sweep<L, Direction::backward> backward_;
  MoveCounter<L> counter_;
  Buffer<N> row_;
  std::array<Real, L::sequences> moving_{};
  std::vector<Value> arc_weights_;
  std::vector<Real> arc_shares_;
  std::vector<Table<double>> moves_;
  Table<double> pending_moves_;
};

template <std::floating_point Real>
struct PosteriorJob {
  using Result = Posteriors<Real>;
  const Source<Real>& source;
  Counts counts;
  std::span<Table<Real>> pairs;

  template <Isa isa>
  Result run() const {
    const std::size_t sequences = source.sequences().size();
    const std::size_t states = most_states(source);
    PosteriorOutput<Real> output{
        counts, {std::vector<double>(sequences), {source.length(), states}, {}}, pairs};
    if (counts != Counts::none) {
      output.posteriors.counts.assign(
          counts == Counts::pooled ? 1 : sequences,
          {std::vector<double>(states), {states, states}, std::vector<double>(states)});
    }
    schedule<PosteriorPass, isa>(SumProduct<Real>{}, source, output);
    return std::move(output.posteriors);
  }
};

}  // namespace trellis::detail
