#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/window.hpp>
#include <trellis/semiring.hpp>
#include <vector>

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
    constexpr std::size_t unit = L::sequences == 1 ? 16 : 2;
    const std::size_t fitting = bytes / (L::packs(source_.states(0)) * (sizeof(N) + sizeof(Pack)));
    return unit * std::max<std::size_t>(1, fitting / unit);
  }

  /// Until the next call, keeps the blocks of a group of this length for a second sweep, if they
  /// will stay in the cache. Both sweeps must ask for the same blocks.
  void retain(std::size_t length) {
    const std::size_t size = length * L::packs(source_.states(0));
    retaining_ = source_.constant_transitions() && size * sizeof(Pack) <= (std::size_t{2} << 20U);
    held_ = 0;
    if (retaining_ && lifted_.size() < size) make_room(lifted_, size);
  }

  /// Fetches and checks the factors at `offsets`. A window that has ended repeats its last step.
  [[gnu::noinline]] void fetch(Group group, StepRange offsets) {
    group_ = group;
    first_ = offsets.first;
    states_ = source_.states(group[0].swept.first + offsets.first);
    const std::size_t packs = L::packs(states_);
    if (lifted_.size() < offsets.length() * packs) make_room(lifted_, offsets.length() * packs);
    rows_ = &lifted_[retaining_ ? offsets.first * packs : 0];
    row_stride_ = L::sequences == 1 ? packs : 1;
    pack_stride_ = L::sequences == 1 ? 1 : offsets.length();
    if (offsets.end <= held_) return;
    if (retaining_ && offsets.first == held_) held_ = offsets.end;
    list_steps(offsets);
    make_room(numbers_, offsets.length() * packs);
    for (std::size_t i = packs; states_ % L::states_per_pack != 0 && i <= numbers_.size();
         i += packs) {
      numbers_[i - 1] = -infinity<Real>;  // The lanes past the last state stay so.
    }
    auto* const data = reinterpret_cast<Real*>(numbers_.data());
    block_ = L::sequences == 1 ? UnaryBlock<Real>{data, packs * L::width, 1}
                               : UnaryBlock<Real>{data, 1, steps_.size()};
    source_.fill_unary(steps_, block_);
    lift_block();
  }

  /// A function from the index of a pack to its lifted factors at a fetched offset.
  auto row(std::size_t offset) {
    return [lifted = rows_ + ((offset - first_) * row_stride_), stride = pack_stride_](
               std::size_t pack) -> const Pack& { return lifted[pack * stride]; };
  }

 private:
  void list_steps(StepRange offsets) {
    std::array<std::size_t, L::sequences> next;
    std::array<std::size_t, L::sequences> last;
    for (std::size_t lane = 0; lane < L::sequences; ++lane) {
      next[lane] = window_in(group_, lane).swept.first + offsets.first;
      last[lane] = window_in(group_, lane).swept.end - 1;
    }
    steps_.resize(offsets.length() * L::sequences);
    std::size_t* steps = steps_.data();
    for (std::size_t i = 0; i < offsets.length(); ++i, steps += L::sequences) {
      for (std::size_t lane = 0; lane < L::sequences; ++lane)
        steps[lane] = min(next[lane] + i, last[lane]);
    }
  }

  /// NaN and plus infinity survive a sum. A sum that merely overflows costs a second look.
  [[gnu::flatten]] void lift_block() {
    const std::span<const N> numbers(numbers_.data(), numbers_.size());
    N even = 0;
    N odd = numbers.back();
    for (std::size_t i = 1; i < numbers.size(); i += 2) {
      even += numbers[i - 1];
      odd += numbers[i];
    }
    if (!all(even + odd < infinity<Real>)) check_each();
    if constexpr (LiftsWithSite<S>) {
      lift_with_sites();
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

  void lift_with_sites() {
    std::fill_n(rows_, numbers_.size(), packed_.zero());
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
  std::vector<std::size_t> steps_;
  Buffer<N> numbers_;
  UnaryBlock<Real> block_{};
  Buffer<Pack> lifted_;
  Pack* rows_ = nullptr;  ///< The block in hand, laid out as its numbers were.
  std::size_t row_stride_ = 0;
  std::size_t pack_stride_ = 0;
  bool retaining_ = false;
  std::size_t held_ = 0;  ///< The offsets before this one are retained.
};

}  // namespace trellis::detail
