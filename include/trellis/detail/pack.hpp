#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <trellis/lanes.hpp>
#include <trellis/rebind.hpp>

// A pack is a flat value with a register in place of each number, so it holds one value in each
// lane. On the scalar route a value is its own pack.
namespace trellis::detail {

template <Number N, class Value>
using Fields = std::array<N, sizeof(Value) / sizeof(N)>;

template <Number N, class Value>
Fields<N, Value> fields_of(const Value& value) {
  return std::bit_cast<Fields<N, Value>>(value);
}

/// The value in one lane of a pack of N.
template <Number N, class Value, class Pack>
[[gnu::always_inline]] inline decltype(auto) lane_of(const Pack& pack, std::size_t lane) {
  if constexpr (std::same_as<Value, Pack>) {
    return pack;
  } else {
    using Real = Scalar<N>;
    const auto* const bytes = reinterpret_cast<const std::byte*>(&pack) + (lane * sizeof(Real));
    Fields<Real, Value> fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      std::memcpy(&fields[i], bytes + (i * sizeof(N)), sizeof(Real));
    }
    return std::bit_cast<Value>(fields);
  }
}

template <Number N, class Value, class Pack>
void set_lane(Pack& pack, std::size_t lane, const Value& value) {
  if constexpr (std::same_as<Value, Pack>) {
    pack = value;
  } else {
    using Real = Scalar<N>;
    auto* const bytes = reinterpret_cast<std::byte*>(&pack) + (lane * sizeof(Real));
    const auto fields = fields_of<Real>(value);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      std::memcpy(bytes + (i * sizeof(N)), &fields[i], sizeof(Real));
    }
  }
}

/// A pack with `value` in every lane. A pack is returned as it is.
template <Number N, class Pack, class Value>
[[gnu::always_inline]] inline decltype(auto) broadcast(const Value& value) {
  if constexpr (std::same_as<Value, Pack>) {
    return value;
  } else {
    const auto fields = fields_of<Scalar<N>>(value);
    Fields<N, Pack> registers;
    for (std::size_t i = 0; i < fields.size(); ++i) registers[i] = fields[i];
    return std::bit_cast<Pack>(registers);
  }
}

/// `select` for packs.
template <class Value>
Value blend(bool condition, const Value& if_true, const Value& if_false) {
  return condition ? if_true : if_false;
}

template <std::floating_point Real, Isa isa, class Pack>
[[gnu::always_inline]] inline Pack blend(Mask<Real, isa> condition, const Pack& if_true,
                                         const Pack& if_false) {
  auto registers = fields_of<Lanes<Real, isa>>(if_true);
  const auto others = fields_of<Lanes<Real, isa>>(if_false);
  for (std::size_t i = 0; i < registers.size(); ++i) {
    registers[i] = select(condition, registers[i], others[i]);
  }
  return std::bit_cast<Pack>(registers);
}

/// 0, 1, 2 and so on across the lanes.
template <Number N>
N lane_numbers() {
  static constexpr auto lanes = [] {
    std::array<Scalar<N>, width_of<N>> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }();
  return load<N>(lanes.data());
}

/// The lanes in which two packs are equal.
template <Number N, class Pack>
[[gnu::always_inline]] inline auto same_lanes(const Pack& a, const Pack& b) {
  const auto left = fields_of<N>(a);
  const auto right = fields_of<N>(b);
  auto same = left[0] == right[0];
  for (std::size_t i = 1; i < left.size(); ++i) same = same && left[i] == right[i];
  return same;
}

/// Equality, which a flat value need not define.
template <Semiring S>
bool same_value(const ValueOf<S>& a, const ValueOf<S>& b) {
  if constexpr (std::equality_comparable<ValueOf<S>>) {
    return a == b;
  } else {
    static_assert(Flat<ValueOf<S>, RealOf<S>>, "this semiring's Value needs an operator==");
    return fields_of<RealOf<S>>(a) == fields_of<RealOf<S>>(b);
  }
}

}  // namespace trellis::detail
