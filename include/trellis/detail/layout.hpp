#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <trellis/detail/buffer.hpp>
#include <trellis/detail/lowered.hpp>
#include <trellis/detail/pack.hpp>
#include <trellis/detail/shuffle.hpp>
#include <trellis/isa.hpp>
#include <trellis/rebind.hpp>
#include <trellis/semiring.hpp>
#include <type_traits>

namespace trellis::detail {

/// What the lanes of a register hold: neighbouring states of one sequence, or the same state of
/// several sequences.
enum class Across : std::uint8_t { states, sequences };

/// How a message, one value for each state of each sequence in hand, lies in a row of packs.
template <Semiring S, Isa isa, Across across>
struct Layout {
  using Ring = S;
  using Real = RealOf<S>;
  using Value = ValueOf<S>;
  using N = NumberOn<Real, isa>;
  using PackRing = Rebound<S, N>;
  using Pack = ValueOf<PackRing>;

  /// The layout of a row of transitions, which all the sequences share.
  using Shared = Layout<S, across == Across::states ? isa : Isa::scalar, Across::states>;

  template <class Other>
  using With = Layout<Other, isa, across>;

  static constexpr std::size_t width = width_of<N>;
  static constexpr std::size_t sequences = across == Across::sequences ? width : 1;
  static constexpr std::size_t states_per_pack = width / sequences;

  /// How many packs of sums the kernel keeps in registers.
  static constexpr std::size_t block = [] {
    const std::size_t registers = isa == Isa::avx512 ? 16 : (isa == Isa::scalar ? 4 : 8);
    using Sum = std::conditional_t<Linearisable<S>, typename LinearValue<S>::Type, Value>;
    const std::size_t fitting = Flat<Sum, Real> ? registers * sizeof(Real) / sizeof(Sum) : 1;
    return std::bit_floor(std::clamp<std::size_t>(fitting, 1, 16));
  }();

  /// The most states for which a message and the next both stay in registers, from step to step.
  static constexpr std::size_t few_states = sequences > 1 &&
                                                    (std::same_as<Pack, N> || IsLowered<S>) &&
                                                    !Linearisable<S>
                                                ? block / 2
                                                : 0;

  static constexpr std::size_t packs(std::size_t states) {
    return (states + states_per_pack - 1) / states_per_pack;
  }

  template <class V = Value, class P>
  [[gnu::always_inline]] static decltype(auto) get(const P* row, std::size_t state,
                                                   std::size_t sequence = 0) {
    return lane_of<N, V>(row[state / states_per_pack], (state % states_per_pack) + sequence);
  }

  /// Takes one sequence's values out of a row.
  static void copy(const Pack* row, std::size_t states, std::size_t sequence,
                   Buffer<Value>& values) {
    make_room(values, states);
    for (std::size_t state = 0; state < states; ++state) values[state] = get(row, state, sequence);
  }

  static void set(Pack* row, std::size_t state, std::size_t sequence, const Value& value) {
    set_lane<N>(row[state / states_per_pack], (state % states_per_pack) + sequence, value);
  }

  /// One state's value, in all the lanes of its sequence.
  template <class V = Value, class P>
  [[gnu::always_inline]] static decltype(auto) spread(const P* row, std::size_t state) {
    if constexpr (states_per_pack == 1) {
      return row[state];
    } else {
      return broadcast<N, P>(get<V>(row, state));
    }
  }

  /// Each sequence's number, in all of its lanes.
  static N spread(const std::array<Real, sequences>& numbers) {
    return load<std::conditional_t<sequences == 1, Real, N>>(numbers.data());
  }

  /// Combines the lanes of each sequence, and leaves the result in all of them.
  template <class Combine>
  [[gnu::always_inline]] static N reduce(N lanes, Combine combine) {
    return fold_lanes<states_per_pack / 2>(lanes, combine);
  }

  [[gnu::always_inline]] static N highest(N lanes) {
    return reduce(lanes, [](N a, N b) { return max(a, b); });
  }
};

/// The layout for one sequence: states in lanes, or the scalar route if S needs it.
template <Semiring S, Isa isa>
using SingleLayout = Layout<S, Vectorisable<S, isa> ? isa : Isa::scalar, Across::states>;

}  // namespace trellis::detail
