#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/plan.hpp>
#include <trellis/detail/sweep.hpp>
#include <trellis/detail/window.hpp>
#include <vector>

namespace trellis::detail {

/// A forward sweep that keeps its messages, without their scales, for a pass that comes back.
template <class L>
class KeptSweep : public Sweep<L, Direction::forward> {
  using Base = Sweep<L, Direction::forward>;
  using Pack = typename L::Pack;

 public:
  KeptSweep(const typename L::Ring& semiring, const Source<typename L::Real>& source)
      : Base(semiring, source), source_(source), stride_(L::packs(most_states(source))) {}

  /// Keeps the messages at `offsets` and calls `come_back(group)`. If one sequence's would exceed
  /// the budget, it keeps a checkpoint every sqrt(T) steps instead, and calls `come_back` for each
  /// segment, from the last to the first. A segment's window sweeps the next one's first step too.
  /// Returns false if a sweep gave up, or `come_back` did.
  template <class ComeBack>
  bool run(Group group, StepRange offsets, ComeBack come_back) {
    if constexpr (L::sequences == 1) {
      if (offsets.length() * stride_ * sizeof(Pack) > message_budget)
        return run_segments(group[0], come_back);
    }
    return keep(group, offsets, {}) && come_back(group);
  }

  const Pack* row(std::size_t offset) const { return &rows_[(offset - first_) * stride_]; }

  /// Rows too many for the cache come back slowly, as the CPU does not foresee their order.
  void prefetch_before(std::size_t offset) const {
    if (offset < first_ + 2) return;
    const Pack* const packs = row(offset - 2);
    for (std::size_t i = 0; i < stride_; ++i) prefetch(packs + i);
  }

 private:
  /// With a checkpoint interval, it keeps only the checkpoints.
  bool keep(Group group, StepRange offsets, std::span<const typename L::Value> opening,
            std::size_t interval = 0) {
    first_ = offsets.first;
    make_room(rows_, interval > 0 ? 0 : offsets.length() * stride_);
    std::size_t checkpoint = interval > 0 ? 0 : offsets.end;
    const auto arrived = [&](std::size_t offset, const auto& /*seen*/) {
      if (L::sequences > 1 || offset != checkpoint) return;
      save_checkpoint(group[0].swept.first + offset);
      checkpoint += interval;
    };
    const std::size_t first = interval > 0 ? offsets.end : offsets.first;
    const auto absorbed = [first, rows = rows_.data(), stride = stride_](std::size_t offset,
                                                                         const auto& seen) {
      if (offset < first) return;
      const auto message = seen.message();
      Pack* const copy = rows + ((offset - first) * stride);
      for_each_index(message, [&](std::size_t i) { copy[i] = message[i]; });
    };
    return Base::run(group, {.stop = offsets.end - 1, .opening = opening}, arrived, absorbed);
  }

  [[gnu::noinline]] void save_checkpoint(std::size_t step) {
    L::copy(this->recurrence().arriving().data(), source_.states(step), 0,
            checkpoints_.emplace_back());
  }

  template <class ComeBack>
  bool run_segments(const Window& window, ComeBack come_back) {
    const StepRange whole = window.whole;
    // Segments start where the whole sweep's rescaling does, so they repeat it digit for digit.
    constexpr std::size_t unit = rescale_period<typename L::Real>;
    const std::size_t interval =
        unit * divide_up(static_cast<std::size_t>(std::sqrt(whole.length())), unit);
    checkpoints_.clear();
    if (!keep({&window, 1}, {0, whole.length()}, {}, interval)) return false;
    const auto total = this->piece(0).gain;
    for (std::size_t index = checkpoints_.size(); index-- > 0;) {
      const std::size_t first = whole.first + (index * interval);
      const StepRange kept{first, std::min(first + interval, whole.end)};
      const Window segment{
          window.sequence, whole, {first, std::min(kept.end + 1, whole.end)}, kept};
      const std::span opening(checkpoints_[index].data(), checkpoints_[index].size());
      const Group group(&segment, 1);
      if (!keep(group, {0, segment.swept.length()}, opening) || !come_back(group)) return false;
    }
    this->piece(0).gain = total;
    return true;
  }

  const Source<typename L::Real>& source_;
  std::size_t stride_;
  std::size_t first_ = 0;
  Buffer<Pack> rows_;
  std::vector<Buffer<typename L::Value>> checkpoints_;
};

}  // namespace trellis::detail
