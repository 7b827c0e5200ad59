#pragma once

#include <bit>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <trellis/detail/inline.hpp>
#include <trellis/detail/kernel.hpp>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/lowered.hpp>
#include <trellis/semiring.hpp>
#include <utility>

// What keeps messages near one. Each class is shown every message, and holds what it divides out.
namespace trellis::detail {

/// How far the level of a message's largest entry may stray from zero.
template <std::floating_point Real>
inline constexpr int level_range = std::numeric_limits<Real>::max_exponent / 4;

/// Every message is rescaled this often, so that lanes seldom stray one at a time.
template <std::floating_point Real>
inline constexpr int rescale_period = level_range<Real> / 4;

/// For each sequence, the factor between its message and the true one.
template <class L>
class Scale {
  using Pack = typename L::Pack;

 public:
  explicit Scale(const typename L::Ring& semiring)
      : semiring_(semiring),
        packed_(rebind<typename L::N>(semiring)),
        recent_(packed_.one()),
        settled_(packed_.one()) {}

  typename L::Value of(std::size_t sequence) const {
    return semiring_.times(L::get(&settled_, 0, sequence), L::get(&recent_, 0, sequence));
  }

  void forget(std::size_t sequence) {
    L::set(&recent_, 0, sequence, semiring_.one());
    L::set(&settled_, 0, sequence, semiring_.one());
  }

 protected:
  void multiply(const Pack& factor, std::size_t offset) {
    recent_ = packed_.times(recent_, factor);
    // Adding small factors straight to a large one would round away their last digits.
    if (offset % 1024 == 1023)
      settled_ = packed_.times(settled_, std::exchange(recent_, packed_.one()));
  }

  typename L::Ring semiring_;
  typename L::PackRing packed_;

 private:
  Pack recent_;
  Pack settled_;
};

/// For a Rescalable semiring. `peak` is the highest level of the message in each lane.
template <class L>
class Rescaler : public Scale<L> {
  using Real = typename L::Real;
  using N = typename L::N;
  using Pack = typename L::Pack;
  using Scale<L>::packed_;

 public:
  using Scale<L>::Scale;

  static bool due(std::size_t offset) { return (offset + 1) % rescale_period<Real> == 0; }

  static bool wanted(N peak, std::size_t offset) {
    const auto within = peak >= -level_range<Real>;
    return due(offset) || any(peak > level_range<Real>) ||
           !(L::sequences == 1 ? any(within) : all(within));
  }

  /// Divides each sequence that has strayed, or is due, by its leading entry. The leader's unary
  /// factor goes first, through `combine`: multiplied in, an outlier would swamp the other digits.
  template <class Unary, class Combine>
  void rescale(std::span<Pack> message, N peak, std::size_t offset, Unary unary, Combine combine) {
    peak = L::highest(peak);
    const auto alive = peak > -infinity<Real>;
    const auto strayed = alive && abs(peak) > level_range<Real>;
    if (any(strayed)) {
      const Pack divisor = take(strayed, leader(message, peak, unary), 0);
      peak = L::highest(combine([&](std::size_t i) { return packed_.divide(unary(i), divisor); }));
    }
    const auto lanes = due(offset) ? alive : strayed;
    if (!any(lanes)) return;
    const Pack divisor =
        take(lanes, leader(message, peak, [&](std::size_t i) { return message[i]; }), offset);
    for (Pack& pack : message) pack = packed_.divide(pack, divisor);
  }

 private:
  /// For each sequence, the entry of `row` at a state where the message has the level `peak`.
  template <class Row>
  Pack leader(std::span<const Pack> message, N peak, Row row) const {
    Pack found = packed_.one();
    for (std::size_t i = 0; i < message.size(); ++i) {
      const N level = packed_.level(message[i]);
      if (!any(level == peak)) continue;
      const Pack& pack = row(i);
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

  /// Moves `size` into the scale in these lanes, and returns what to divide by.
  template <class Condition>
  Pack take(Condition lanes, Pack size, std::size_t offset) {
    if constexpr (requires { packed_.scale_of(size); }) size = packed_.scale_of(size);
    size = blend(lanes, size, Pack(packed_.one()));
    this->multiply(size, offset);
    return size;
  }
};

template <class L>
using ExactLayout = typename L::template With<Exact<typename L::Ring>>;

/// For a Lowered semiring: rescales, and notes any number outside the Bounds.
/// `inspect` fails on NaN, and a factor that is out of bounds is made infinite to fail it.
template <class L>
class RangeGuard : public Scale<ExactLayout<L>> {
  using Real = typename L::Real;
  using N = typename L::N;
  using Pack = typename L::Pack;
  using Limit = Bounds<Real>;
  using Scale<ExactLayout<L>>::packed_;

 public:
  explicit RangeGuard(const typename L::Ring& semiring) : Scale<ExactLayout<L>>(semiring.exact) {}

  bool held() const { return held_ && all(least_ >= Limit::least_sum); }
  void reset() {
    held_ = true;
    least_ = 1;
  }

  /// Notes a sum that a result rests on, or the least of several, in each lane.
  void rest_on(N least) { least_ = min(least_, least); }

  /// The same for a sum that no later step will find to be infinite.
  void require(N sum) { held_ &= all(sum >= Limit::least_sum && sum < infinity<Real>); }

  /// `sum` is that of the message, in each lane.
  template <std::size_t extent>
  TRELLIS_IN_STEP void inspect(std::span<Pack, extent> message, N sum, std::size_t offset) {
    constexpr std::size_t period = rescale_period<Real> / 8;
    const auto enough = sum >= 1 / Limit::message;
    if ((offset + 1) % period != 0 && all(sum <= Limit::message) &&
        (L::sequences == 1 ? any(enough) : all(enough))) [[likely]] {
      return;
    }
    sum = L::reduce(sum, std::plus{});
    held_ &= all(sum >= 1 / Limit::jump && sum <= Limit::jump);
    const auto [divisor, inverse] = divisor_of(message, sum);
    const typename L::PackRing lowered{packed_};
    for_each_index(message,
                   [&](std::size_t i) { message[i] = lowered.times(message[i], inverse); });
    this->multiply(divisor, offset);
  }

 private:
  /// What to divide by, and its lowered inverse. For single numbers it is a power of two. Otherwise
  /// it is the message's own sum, which takes out the moments too.
  template <std::size_t extent>
  TRELLIS_IN_STEP auto divisor_of(std::span<Pack, extent> message, [[maybe_unused]] N sum) const {
    if constexpr (std::same_as<Pack, N>) {
      const N power = map_bits(sum, [](auto bits) {
        return bits & decltype(bits)(std::bit_cast<Bits<Real>>(infinity<Real>));
      });
      return std::pair(packed_.raise(power, 0), map_bits(power, [](auto bits) {
                         return decltype(bits)(2 * std::bit_cast<Bits<Real>>(Real{1})) - bits;
                       }));
    } else {
      Pack total = packed_.linear().zero();
      for_each_index(message,
                     [&](std::size_t i) { total = packed_.linear().plus(total, message[i]); });
      auto fields = fields_of<N>(total);
      for (N& field : fields) field = L::reduce(field, std::plus{});
      const auto divisor = packed_.raise(std::bit_cast<Pack>(fields), 0);
      return std::pair(divisor, packed_.lower(packed_.divide(packed_.one(), divisor), 0));
    }
  }

  bool held_ = true;
  N least_ = 1;
};

}  // namespace trellis::detail
