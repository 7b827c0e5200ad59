#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/inline.hpp>
#include <trellis/detail/kernel.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/linear_transit.hpp>
#include <trellis/detail/panel_reader.hpp>
#include <trellis/detail/rescaling.hpp>
#include <trellis/detail/transitions.hpp>
#include <trellis/semiring.hpp>
#include <type_traits>
#include <utility>

namespace trellis::detail {

/// The one recurrence, in two halves:
///
///     transit:  arriving[to] = plus over from of  message[from] times transition(from, to)
///     absorb:   message[to]  = arriving[to] times unary(to)
///
/// The true values are these times `scale`. Backward sweeps have `flipped` operands. In both
/// halves, `unary(index)` is a pack of the step's lifted factors.
template <class L, bool flipped>
class Recurrence {
  using S = typename L::Ring;
  using Real = typename L::Real;
  using Value = typename L::Value;
  using N = typename L::N;
  using Pack = typename L::Pack;
  using Matrix = Transitions<typename L::Shared>;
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
    linear_.try_again();
    ahead_ = false;
  }

  template <class Unary>
  TRELLIS_IN_STEP void transit(const Matrix& matrix, [[maybe_unused]] Unary unary) {
    make_room(arriving_, matrix.output_packs());
    if constexpr (Linearisable<S>) {
      linear_.run(packed_, matrix, message(), arriving_.data());
    } else {
      if constexpr (works_ahead) make_room(next_, matrix.output_packs());
      Extremes found;
      for (const Panel& panel : matrix.pattern().panels) {
        with_width<L::block>(panel.width, [&]<std::size_t width>() TRELLIS_IN_STEP {
          found = transit_panel<width>(matrix, panel, unary, found);
        });
      }
      if constexpr (IsLowered<S>) gauge_.rest_on(least_arriving(matrix, found.least));
      next_size_ = found.size;
      ahead_ = works_ahead;
    }
  }

  /// `offset` counts the steps of the sweep.
  template <class Unary>
  TRELLIS_IN_STEP void absorb(Unary unary, std::size_t offset) {
    N size = next_size_;
    if (works_ahead && ahead_) {
      message_.swap(next_);
    } else {
      make_room(message_, arriving_.size());
      size = combine(unary);
    }
    if constexpr (IsLowered<S>) {
      gauge_.inspect(std::span(message_.data(), message_.size()), size, offset);
    } else if constexpr (Rescalable<S>) {
      if (Gauge::wanted(size, offset)) [[unlikely]] {
        if (Gauge::due(offset)) linear_.try_again();
        if constexpr (L::block > 1) {
          rescale_inlined(unary, size, offset);
        } else {
          rescale(unary, size, offset);
        }
      }
    }
  }

  /// Both halves of up to `count` steps from `offset`, with the message of a few states held in
  /// registers. It stops before a step that needs a Rescaler, and returns how many it took. The
  /// observers are those of Sweep::run.
  template <std::size_t states, Direction direction, class Rows, class Arrived, class Absorbed>
  [[gnu::flatten, gnu::noinline]] std::size_t run_in_registers(const Value* square,
                                                               std::size_t offset,
                                                               std::size_t count, Rows rows,
                                                               Arrived arrived, Absorbed absorbed) {
    constexpr Fixed<states> each;
    InRegisters<states> now;
    for_each_index(each, [&](std::size_t i) { now.held[i] = message_[i]; });
    std::size_t taken = 0;
    for (; taken < count; ++taken, offset += direction == Direction::forward ? 1 : -1) {
      now.sums = row_product<states, flipped>(
          packed_, each, [&](std::size_t row) -> Pack { return now.held[row]; },
          [&](std::size_t row, std::size_t column) {
            return Pack(broadcast<N, Pack>(square[(row * states) + column]));
          });
      const auto unary = rows(offset);
      std::array<Pack, states> next;
      for_each_index(each, [&](std::size_t i) { next[i] = weigh(now.sums[i], unary(i)); });
      N size = size_of(next[0]);
      N least = size_of(now.sums[0]);
      for_each_index(Fixed<states - 1>{}, [&](std::size_t i) {
        size = grown(size, size_of(next[i + 1]));
        least = min(least, size_of(now.sums[i + 1]));
      });
      if constexpr (Rescalable<S>) {
        if (Gauge::wanted(size, offset)) break;
      }
      arrived(offset, now);
      if constexpr (IsLowered<S>) {
        gauge_.rest_on(least);
        gauge_.inspect(std::span(next), size, offset);
      }
      for_each_index(each, [&](std::size_t i) { now.held[i] = next[i]; });
      absorbed(offset, now);
    }
    for_each_index(each, [&](std::size_t i) { message_[i] = now.held[i]; });
    return taken;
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
  /// Whether a transit also finds the next message, while its sums are still in registers.
  static constexpr bool works_ahead = !Linearisable<S> && L::block > 1;
  static constexpr Real no_size = IsLowered<S> ? 0 : -infinity<Real>;

  template <std::size_t states>
  struct InRegisters {
    std::array<Pack, states> sums;
    std::array<Pack, states> held;

    std::span<const Pack, states> arriving() const { return sums; }
    std::span<const Pack, states> message() const { return held; }
  };

  struct Extremes {
    N size = no_size;  ///< Of the next message.
    N least = 1;       ///< Of the lowered sums that arrive.
  };

  template <std::size_t width, class Unary>
  TRELLIS_IN_STEP Extremes transit_panel(const Matrix& matrix, const Panel& panel,
                                         [[maybe_unused]] Unary unary, Extremes found) {
    if constexpr (works_ahead && width >= 16) {
      // Factors retained from another sweep can arrive while the product is taken.
#pragma GCC unroll 16
      for (std::size_t i = 0; i < width; ++i) __builtin_prefetch(&unary(panel.first + i));
    }
    auto sums =
        read_panel<L, Value>(message_.data(), matrix.weights(), matrix.pattern(), panel, width)
            .template product<width, flipped>(packed_);
    const std::size_t first = panel.first;
    Pack* const arriving = &arriving_[first];
    if constexpr (works_ahead) {
      Pack* const next = &next_[first];
      std::array<N, 2> sizes{found.size, no_size};  // Two, as each waits on itself.
      N least = found.least;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < width; ++i) {
        const Pack pack = weigh(sums[i], unary(first + i));
        sizes[i % 2] = grown(sizes[i % 2], size_of(pack));
        next[i] = pack;
        if constexpr (IsLowered<S>) least = min(least, size_of(sums[i]));
      }
      found = {grown(sizes[0], sizes[1]), least};
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < width; ++i) arriving[i] = std::move(sums[i]);
    return found;
  }

  /// With states in lanes, those past the last state must not count.
  TRELLIS_IN_STEP N least_arriving(const Matrix& matrix, N least) const {
    if constexpr (L::sequences == 1) {
      least = size_of(arriving_.back()) + matrix.padding();
      for (const Pack& sum : arriving().first(arriving_.size() - 1))
        least = min(least, size_of(sum));
    }
    return least;
  }

  TRELLIS_IN_STEP Pack weigh(const Pack& arriving, const Pack& factor) const {
    return packed_.times(flipped ? factor : arriving, flipped ? arriving : factor);
  }

  /// The size of a message is, in each lane, its highest level or, if lowered, its sum.
  TRELLIS_IN_STEP N size_of([[maybe_unused]] const Pack& pack) const {
    if constexpr (IsLowered<S>) return packed_.size(pack);
    if constexpr (Rescalable<S>) return packed_.level(pack);
    return no_size;
  }
  static N grown(N size, N more) { return IsLowered<S> ? size + more : max(size, more); }

  /// Sets the message, and returns its size.
  template <class Unary>
  TRELLIS_IN_STEP N combine(Unary unary) {
    const std::span<const Pack> arriving = this->arriving();
    Pack* const message = message_.data();
    N size = no_size;
    for (std::size_t i = 0; i < arriving.size(); ++i) {
      Pack next = weigh(arriving[i], unary(i));
      size = grown(size, size_of(next));
      message[i] = std::move(next);
    }
    return size;
  }

  template <class Unary>
  [[gnu::flatten, gnu::noinline]] void rescale_inlined(Unary unary, N peak, std::size_t offset) {
    rescale(unary, peak, offset);
  }

  template <class Unary>
  TRELLIS_IN_STEP void rescale(Unary unary, N peak, std::size_t offset) {
    gauge_.rescale({message_.data(), message_.size()}, peak, offset, unary,
                   [&](auto divided) { return combine(divided); });
  }

  typename L::PackRing packed_;
  Gauge gauge_;
  LinearTransit<L, flipped> linear_;
  Buffer<Pack> arriving_;
  Buffer<Pack> message_;
  Buffer<Pack> next_;
  N next_size_ = no_size;
  bool ahead_ = false;  ///< Whether those two follow from what has arrived.
};

}  // namespace trellis::detail
