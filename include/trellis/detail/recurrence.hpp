#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/kernel.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/rescaling.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/semiring.hpp>
#include <type_traits>
#include <utility>

namespace trellis::detail {

/// Above this, terms lost to underflow cannot have changed a sum, if no factor is above 1.
template <std::floating_point Real>
inline constexpr Real safe_sum =
    std::numeric_limits<Real>::min() / std::numeric_limits<Real>::epsilon() * (1ULL << 20);

/// The one recurrence, in two halves:
///
///     transit:  arriving[to] = plus over from of  message[from] times transition(from, to)
///     absorb:   message[to]  = arriving[to] times unary(to)
///
/// The true values are these times `scale`. Backward sweeps have `flipped` operands.
template <class L, bool flipped>
class Recurrence {
  using S = typename L::Ring;
  using Real = typename L::Real;
  using Value = typename L::Value;
  using N = typename L::N;
  using Pack = typename L::Pack;
  using Matrix = Transitions<typename L::Shared>;
  using LinearPack = typename LinearValue<typename L::PackRing>::Type;
  using Gauge = std::conditional_t<IsLowered<S>, RangeGuard<L>, Rescaler<L>>;

 public:
  explicit Recurrence(const S& semiring) : packed_(rebind<N>(semiring)), gauge_(semiring) {}

  std::span<const Pack> arriving() const { return {arriving_.data(), arriving_.size()}; }
  std::span<const Pack> message() const { return {message_.data(), message_.size()}; }
  auto scale(std::size_t sequence) const { return gauge_.of(sequence); }
  Gauge& gauge() { return gauge_; }

  /// Starts one of the sequences afresh, in place of a transit.
  void start(std::size_t sequence, std::span<const Value> values) {
    if (L::sequences == 1) arriving_.clear();
    arriving_.resize(L::packs(values.size()), packed_.zero());
    for (std::size_t state = 0; state < values.size(); ++state) {
      L::set(arriving_.data(), state, sequence, values[state]);
    }
    gauge_.forget(sequence);
  }

  [[gnu::always_inline]] void transit(const Matrix& matrix) {
    make_room(arriving_, matrix.output_packs());
    [[maybe_unused]] const N floor = least_safe_sum();
    for (const Panel& panel : matrix.pattern().panels) {
      with_width<L::block>(panel.width, [&]<std::size_t width>() {
        if constexpr (Linearisable<S>) {
          transit_linearly<width>(matrix, panel, floor);
        } else {
          auto sums = product<width, Value>(packed_, message_, matrix, panel, matrix.weights());
          Pack* const arriving = &arriving_[panel.first];
#pragma GCC unroll 8
          for (std::size_t i = 0; i < width; ++i) arriving[i] = std::move(sums[i]);
        }
      });
    }
    if constexpr (IsLowered<S>) {
      N least = arriving_.back() + matrix.padding();
      for (const N sum : arriving().first(arriving_.size() - 1)) least = min(least, sum);
      least_ = least;
    }
  }

  /// `unary(index)` is a pack of lifted factors, and `offset` counts the steps of the sweep.
  template <class Unary>
  [[gnu::always_inline]] void absorb(Unary unary, std::size_t offset) {
    make_room(message_, arriving_.size());
    if constexpr (Linearisable<S>) make_room(linear_message_, arriving_.size());
    const N size = combine(unary);
    if constexpr (IsLowered<S>) {
      gauge_.inspect({message_.data(), message_.size()}, std::exchange(least_, 1), size, offset);
    } else if constexpr (Rescalable<S>) {
      if (Gauge::wanted(size, offset)) [[unlikely]] {
        if constexpr (L::block > 1) {
          rescale_inlined(unary, size, offset);
        } else {
          rescale(unary, size, offset);
        }
      }
    }
  }

  /// The plus over states of message times ending, without the scale, for every sequence.
  Pack close(std::span<const Value> ending) const {
    return row_product<1, flipped>(
        packed_, ending.size(),
        [&](std::size_t state) -> decltype(auto) { return L::spread(message_.data(), state); },
        [&](std::size_t state, std::size_t) -> decltype(auto) {
          return broadcast<N, Pack>(ending[state]);
        })[0];
  }

 private:
  template <std::size_t width, class V, class Ring, class P, class Weight>
  [[gnu::always_inline]] static auto product(const Ring& ring, const Buffer<P>& row,
                                             const Matrix& matrix, const Panel& panel,
                                             const Weight* weights, std::size_t stride = width) {
    const P* const values = row.data();
    const State* const inputs = matrix.pattern().inputs.data() + panel.rows;
    const Weight* const block = weights + panel.weights;
    return row_product<width, flipped>(
        ring, panel.depth,
        [=](std::size_t i) -> decltype(auto) { return L::template spread<V>(values, inputs[i]); },
        [=](std::size_t i, std::size_t column) -> decltype(auto) {
          return broadcast<N, P>(block[(i * stride) + column]);
        });
  }

  /// A large message magnifies what the transitions lost when they were lowered.
  N least_safe_sum() const {
    N largest = 1;
    if constexpr (Linearisable<S>) {
      for (const LinearPack& pack : linear_message_)
        largest = max(largest, N(packed_.linear().size(pack)));
    }
    return safe_sum<Real> * L::highest(largest);
  }

  template <std::size_t width>
  [[gnu::always_inline]] void transit_linearly(const Matrix& matrix, const Panel& panel, N floor) {
    const auto linear = packed_.linear();
    const auto sums = product<width, typename LinearValue<S>::Type>(linear, linear_message_, matrix,
                                                                    panel, matrix.linear_weights());
    Pack* const arriving = &arriving_[panel.first];
    const auto* const levels = matrix.levels() + panel.first;
    std::array<N, width> sizes;
    N least = infinity<Real>;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < width; ++i) {
      arriving[i] = packed_.raise(sums[i], N(levels[i]));
      sizes[i] = linear.size(sums[i]);
      least = min(least, sizes[i]);
    }
    if (any(least < floor)) [[unlikely]] {
      redo_exactly(matrix, panel, sizes.data(), floor);
    }
  }

  [[gnu::noinline]] void redo_exactly(const Matrix& matrix, const Panel& panel, const N* sizes,
                                      N floor) {
    for (std::size_t i = 0; i < panel.width; ++i) {
      const auto unsafe = sizes[i] < floor;
      if (!any(unsafe)) continue;
      const auto exact =
          product<1, Value>(packed_, message_, matrix, panel, matrix.weights() + i, panel.width);
      arriving_[panel.first + i] = blend(unsafe, exact[0], arriving_[panel.first + i]);
    }
  }

  /// Sets the message, and returns its size in each lane: the highest level or, if lowered, the
  /// sum.
  template <class Unary>
  [[gnu::always_inline]] N combine(Unary unary) {
    const std::span<const Pack> arriving = this->arriving();
    Pack* const message = message_.data();
    [[maybe_unused]] LinearPack* const linear = linear_message_.data();
    N size = IsLowered<S> ? 0 : -infinity<Real>;
    for (std::size_t i = 0; i < arriving.size(); ++i) {
      const Pack& factor = unary(i);
      Pack next = packed_.times(flipped ? factor : arriving[i], flipped ? arriving[i] : factor);
      if constexpr (Rescalable<S>) size = max(size, N(packed_.level(next)));
      if constexpr (IsLowered<S>) size += next;
      if constexpr (Linearisable<S>) linear[i] = packed_.lower(next, N(0));
      message[i] = std::move(next);
    }
    return size;
  }

  template <class Unary>
  [[gnu::flatten, gnu::noinline]] void rescale_inlined(Unary unary, N peak, std::size_t offset) {
    rescale(unary, peak, offset);
  }

  template <class Unary>
  [[gnu::always_inline]] void rescale(Unary unary, N peak, std::size_t offset) {
    gauge_.rescale({message_.data(), message_.size()}, peak, offset, unary,
                   [&](auto divided) { return combine(divided); });
    if constexpr (Linearisable<S>) {
      for (std::size_t i = 0; i < message_.size(); ++i)
        linear_message_[i] = packed_.lower(message_[i], N(0));
    }
  }

  typename L::PackRing packed_;
  Gauge gauge_;
  Buffer<Pack> arriving_;
  Buffer<Pack> message_;
  Buffer<LinearPack> linear_message_;
  N least_ = 1;  ///< Of the lowered sums that have just arrived.
};

}  // namespace trellis::detail
