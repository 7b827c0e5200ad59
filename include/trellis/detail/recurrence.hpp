#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/kernel.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/semiring.hpp>
#include <utility>

namespace trellis::detail {

/// How far the level of a message's largest entry may stray from zero.
template <std::floating_point Real>
inline constexpr int level_range = std::numeric_limits<Real>::max_exponent / 4;

/// Every message is rescaled this often, so that lanes seldom stray one at a time.
template <std::floating_point Real>
inline constexpr int rescale_period = level_range<Real> / 4;

/// Above this, terms lost to underflow cannot have changed a sum.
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

 public:
  explicit Recurrence(const S& semiring)
      : semiring_(semiring),
        packed_(rebind<N>(semiring)),
        recent_scale_(packed_.one()),
        settled_scale_(packed_.one()) {}

  std::span<const Pack> arriving() const { return {arriving_.data(), arriving_.size()}; }
  std::span<const Pack> message() const { return {message_.data(), message_.size()}; }

  Value scale(std::size_t sequence) const {
    return semiring_.times(L::get(&settled_scale_, 0, sequence),
                           L::get(&recent_scale_, 0, sequence));
  }

  void forget_scale(std::size_t sequence) {
    L::set(&recent_scale_, 0, sequence, semiring_.one());
    L::set(&settled_scale_, 0, sequence, semiring_.one());
  }

  /// Starts one of the sequences afresh, in place of a transit.
  void start(std::size_t sequence, std::span<const Value> values) {
    if (L::sequences == 1) arriving_.clear();
    arriving_.resize(L::packs(values.size()), packed_.zero());
    for (std::size_t state = 0; state < values.size(); ++state) {
      L::set(arriving_.data(), state, sequence, values[state]);
    }
    forget_scale(sequence);
  }

  [[gnu::always_inline]] void transit(const Matrix& matrix) {
    make_room(arriving_, matrix.output_packs());
    for (const Panel& panel : matrix.pattern().panels) {
      with_width<L::block>(panel.width, [&]<std::size_t width>() {
        if constexpr (Linearisable<S>) {
          transit_linearly<width>(matrix, panel);
        } else {
          auto sums = product<width, Value>(packed_, message_, matrix, panel, matrix.weights());
          Pack* const arriving = &arriving_[panel.first];
#pragma GCC unroll 8
          for (std::size_t i = 0; i < width; ++i) arriving[i] = std::move(sums[i]);
        }
      });
    }
  }

  /// `unary(index)` is a pack of lifted factors, and `offset` counts the steps of the sweep.
  template <class Unary>
  [[gnu::always_inline]] void absorb(Unary unary, std::size_t offset) {
    make_room(message_, arriving_.size());
    if constexpr (Linearisable<S>) make_room(linear_message_, arriving_.size());
    const N peak = combine(unary);
    if constexpr (Rescalable<S>) {
      const bool due = (offset + 1) % rescale_period<Real> == 0;
      if (due || strays(peak)) [[unlikely]]
        rescale(unary, peak, due);
      // Adding small scales straight to a large one would round away their last digits.
      if (offset % 1024 == 1023) {
        settled_scale_ = packed_.times(settled_scale_, std::exchange(recent_scale_, packed_.one()));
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

  template <std::size_t width>
  [[gnu::always_inline]] void transit_linearly(const Matrix& matrix, const Panel& panel) {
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
    if (any(least < safe_sum<Real>)) [[unlikely]] {
      redo_exactly(matrix, panel, sizes.data());
    }
  }

  [[gnu::noinline]] void redo_exactly(const Matrix& matrix, const Panel& panel, const N* sizes) {
    for (std::size_t i = 0; i < panel.width; ++i) {
      const auto unsafe = sizes[i] < safe_sum<Real>;
      if (!any(unsafe)) continue;
      const auto exact =
          product<1, Value>(packed_, message_, matrix, panel, matrix.weights() + i, panel.width);
      arriving_[panel.first + i] = blend(unsafe, exact[0], arriving_[panel.first + i]);
    }
  }

  /// Sets the message, and returns the highest level in each lane.
  template <class Unary>
  [[gnu::always_inline]] N combine(Unary unary) {
    const std::span<const Pack> arriving = this->arriving();
    Pack* const message = message_.data();
    [[maybe_unused]] LinearPack* const linear = linear_message_.data();
    N peak = -infinity<Real>;
    for (std::size_t i = 0; i < arriving.size(); ++i) {
      const Pack& factor = unary(i);
      Pack next = packed_.times(flipped ? factor : arriving[i], flipped ? arriving[i] : factor);
      if constexpr (Rescalable<S>) peak = max(peak, N(packed_.level(next)));
      if constexpr (Linearisable<S>) linear[i] = packed_.lower(next, N(0));
      message[i] = std::move(next);
    }
    return peak;
  }

  static bool strays(N peak) {
    const auto within = peak >= -level_range<Real>;
    return any(peak > level_range<Real>) || !(L::sequences == 1 ? any(within) : all(within));
  }

  /// Divides each sequence that has strayed, or all of them when `due`, by its leading entry. The
  /// leader's unary factor goes first: multiplied in, an outlier would swamp the other digits.
  template <class Unary>
  [[gnu::noinline]] void rescale(Unary unary, N peak, bool due) {
    peak = L::highest(peak);
    const auto alive = peak > -infinity<Real>;
    const auto strayed = alive && abs(peak) > level_range<Real>;
    if (any(strayed)) {
      const Pack divisor = take_scale(strayed, leader(unary, peak));
      peak = L::highest(combine([&](std::size_t i) { return packed_.divide(unary(i), divisor); }));
    }
    const auto wanted = due ? alive : strayed;
    if (!any(wanted)) return;
    const Pack divisor =
        take_scale(wanted, leader([&](std::size_t i) { return message_[i]; }, peak));
    for (std::size_t i = 0; i < message_.size(); ++i) {
      message_[i] = packed_.divide(message_[i], divisor);
      if constexpr (Linearisable<S>) linear_message_[i] = packed_.lower(message_[i], N(0));
    }
  }

  /// For each sequence, the entry of `row` at a state where the message has the level `peak`.
  template <class Row>
  Pack leader(Row row, N peak) const {
    Pack found = packed_.one();
    for (std::size_t i = 0; i < message_.size(); ++i) {
      const N level = packed_.level(message_[i]);
      if (!any(level == peak)) continue;
      const Pack pack = row(i);
      if constexpr (L::sequences == 1) {
        std::size_t state = 0;
        while (L::template get<Real>(&level, state) != L::template get<Real>(&peak, state)) ++state;
        return L::spread(&pack, state);
      } else {
        found = blend(level == peak, pack, found);
      }
    }
    return found;
  }

  /// Moves `size` into the scale in the wanted lanes, and returns what to divide by.
  template <class Condition>
  Pack take_scale(Condition wanted, Pack size) {
    if constexpr (requires { packed_.scale_of(size); }) size = packed_.scale_of(size);
    size = blend(wanted, size, Pack(packed_.one()));
    recent_scale_ = packed_.times(recent_scale_, size);
    return size;
  }

  S semiring_;
  typename L::PackRing packed_;
  Buffer<Pack> arriving_;
  Buffer<Pack> message_;
  Buffer<LinearPack> linear_message_;
  Pack recent_scale_;
  Pack settled_scale_;
};

}  // namespace trellis::detail
