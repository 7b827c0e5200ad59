#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/plan.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/window.hpp>
#include <trellis/semiring.hpp>

namespace trellis::detail {

/// The unary factors of a group's next few steps, fetched and lifted in a block that stays in the
/// L1 cache. Lifting a block at once keeps that work off the recurrence's chain of dependencies.
template <class L>
class Unaries {
  using S = typename L::Ring;
  using Real = typename L::Real;
  using N = typename L::N;
  using Pack = typename L::Pack;

 public:
  Unaries(const S& semiring, const Source<Real>& source)
      : semiring_(semiring), packed_(rebind<N>(semiring)), source_(source) {}

  /// How many steps to fetch at once.
  [[gnu::noinline]] std::size_t block_length() const {
    if (!source_.constant_transitions()) return 1;
    constexpr std::size_t bytes = 16 << 10;
    constexpr std::size_t unit = L::sequences == 1 ? 16 : 4;
    const std::size_t fitting = bytes / (L::packs(source_.states(0)) * sizeof(Pack));
    return unit * std::clamp<std::size_t>(fitting / unit, 1, 16);
  }

  /// Until the next call, keeps the blocks of a group of this length for a second sweep, if they
  /// are not too many. Both sweeps must ask for the same blocks.
  void retain(std::size_t length) {
    const std::size_t size = length * L::packs(source_.states(0));
    // One sweep uses the room only once, and fresh memory takes longer to map than to fill twice.
    constexpr std::size_t most = message_budget / (L::sequences > 1 ? 2 : 64);
    retaining_ = source_.constant_transitions() && size * sizeof(Pack) <= most;
    held_ = 0;
    if (retaining_ && lifted_.size() < size) make_room(lifted_, size);
  }

  /// Fetches and checks the factors at `offsets`. A window that has ended repeats its last step.
  [[gnu::noinline]] void fetch(Group group, StepRange offsets) {
    group_ = group;
    first_ = offsets.first;
    states_ = source_.states(group[0].swept.first + offsets.first);
    const std::size_t packs = L::packs(states_);
    const std::size_t size = offsets.length() * packs;
    if (lifted_.size() < size) make_room(lifted_, size);
    rows_ = &lifted_[retaining_ ? offsets.first * packs : 0];
    row_stride_ = L::sequences == 1 ? packs : 1;
    pack_stride_ = L::sequences == 1 ? 1 : offsets.length();
    if (offsets.end <= held_) return;
    if (retaining_ && offsets.first == held_) held_ = offsets.end;
    list_steps(offsets);
    const std::span<N> numbers = room_for_numbers(size);
    auto* const data = reinterpret_cast<Real*>(numbers.data());
    block_ = L::sequences == 1 ? UnaryBlock<Real>{data, packs * L::width, 1}
                               : UnaryBlock<Real>{data, 1, steps_.size()};
    const std::span<const std::size_t> steps(steps_.data(), steps_.size());
    if constexpr (LiftsToWeight<S>) {
      if (has_weights_) pad(numbers, 0);
      has_weights_ = has_weights_ && source_.fill_weights(steps, block_);
      if (has_weights_) return;
    }
    pad(numbers, -infinity<Real>);
    source_.fill_unary(steps, block_);
    if (!all(sum_of(numbers) < infinity<Real>)) check_each();
    if constexpr (LiftsWithSite<S>) {
      lift_with_sites(size);
    } else {
      lift_block(numbers);
    }
  }

  /// `rows()(offset)(index)` is a pack of the lifted factors at a fetched offset.
  auto rows() const {
    return [block = rows_, first = first_, down = row_stride_,
            across = pack_stride_](std::size_t offset) {
      return [lifted = block + ((offset - first) * down), across](std::size_t pack) -> const Pack& {
        return lifted[pack * across];
      };
    };
  }

 private:
  static constexpr bool in_place = std::same_as<Pack, N> && !LiftsWithSite<S>;

  std::span<N> room_for_numbers(std::size_t size) {
    if constexpr (in_place) {
      return {rows_, size};
    } else {
      make_room(numbers_, size);
      return {numbers_.data(), size};
    }
  }

  /// Fills the lanes past the last state, which the chain leaves as they are.
  void pad(std::span<N> numbers, Real filling) const {
    if (states_ % L::states_per_pack == 0) return;
    const std::size_t packs = L::packs(states_);
    for (std::size_t i = packs; i <= numbers.size(); i += packs) numbers[i - 1] = filling;
  }

  void list_steps(StepRange offsets) {
    const std::size_t count = offsets.length();
    std::array<std::size_t, L::sequences> next;
    std::array<std::size_t, L::sequences> last;
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      next[lane] = window_in(group_, lane).swept.first + offsets.first;
      last[lane] = window_in(group_, lane).swept.end - 1;
    }
    make_room(steps_, count * L::sequences);
    std::size_t* const steps = steps_.data();
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t lane = 0; lane < L::sequences; ++lane)
        steps[(i * L::sequences) + lane] = min(next[lane] + i, last[lane]);
    }
  }

  /// NaN and plus infinity survive a sum. A sum that merely overflows costs a second look.
  static N sum_of(std::span<const N> numbers) {
    N even = 0;
    N odd = 0;
    std::size_t i = 0;
    for (; i + 4 <= numbers.size(); i += 4) {
      even += numbers[i] + numbers[i + 1];
      odd += numbers[i + 2] + numbers[i + 3];
    }
    for (; i < numbers.size(); ++i) odd += numbers[i];
    return even + odd;
  }

  [[gnu::flatten]] void lift_block(std::span<N> numbers) {
    if constexpr (in_place) {
      for (N& number : numbers) number = packed_.lift(number);
    } else {
      Pack* const lifted = rows_;
      for (std::size_t i = 0; i < numbers.size(); ++i) lifted[i] = packed_.lift(numbers[i]);
    }
  }

  [[gnu::noinline]] void check_each() const {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      for (std::size_t state = 0; state < states_; ++state) {
        source_.checked(block_(i, state), "unary", steps_[i], state);
      }
    }
  }

  void lift_with_sites(std::size_t size) {
    std::fill_n(rows_, size, packed_.zero());
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const std::size_t step = steps_[i] - window_in(group_, i % L::sequences).whole.first;
      for (std::size_t state = 0; state < states_; ++state) {
        const auto slot = static_cast<std::size_t>(&block_(i, state) - block_.data);
        set_lane<N>(rows_[slot / L::width], slot % L::width,
                    lift(semiring_, block_(i, state), {Factor::unary, step, state, state}));
      }
    }
  }

  S semiring_;
  typename L::PackRing packed_;
  const Source<Real>& source_;
  Group group_;
  std::size_t first_ = 0;
  std::size_t states_ = 0;
  Buffer<std::size_t> steps_;
  Buffer<N> numbers_;
  UnaryBlock<Real> block_{};
  Buffer<Pack> lifted_;
  Pack* rows_ = nullptr;  ///< The block in hand, laid out as its numbers were.
  std::size_t row_stride_ = 0;
  std::size_t pack_stride_ = 0;
  bool has_weights_ = true;  ///< Until the chain says otherwise.
  bool retaining_ = false;
  std::size_t held_ = 0;  ///< The offsets before this one are retained.
};

}  // namespace trellis::detail
