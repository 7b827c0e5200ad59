#pragma once

#include <algorithm>
#include <boost/hana/for_each.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <trellis/rebind.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/parts.hpp>
#include <trellis/semirings/detail/record.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace trellis {

template <class... Slots>
class Product;

template <class... Slots>
Product(detail::Part<Slots>...) -> Product<Slots...>;

/// Several semirings in one sweep, with a result for each:
///
///     const Product both(named<"best">(MaxPlus<>{}), named<"spread">(Entropy<>{}));
///     const double best = get<"best">(total(both, chain));
///
/// It runs in lanes if every part does, and each part that can be rescaled is.
template <class... Slots>
class Product {
  using Real = std::common_type_t<RealOf<typename Slots::Ring>...>;
  static_assert((std::same_as<RealOf<typename Slots::Ring>, Real> && ...),
                "the semirings of a product must have the same number type");
  static constexpr bool rescales = (Rescalable<typename Slots::Ring> || ...);
  static constexpr bool uses_sites = (LiftsWithSite<typename Slots::Ring> || ...);

 public:
  using Value = detail::Record<Slots...>;
  using LogWeight = Real;
  static constexpr bool vectorise = (!detail::DeclinesLanes<typename Slots::Ring> && ...);
  /// With rescaling, this has long chains cut, which every part must allow.
  static constexpr bool commutative = (Commutative<typename Slots::Ring> && ...) &&
                                      (!rescales || (Rescalable<typename Slots::Ring> && ...));

  explicit Product(detail::Part<Slots>... parts)
      : time_invariant((trellis::time_invariant(parts.semiring) && ...)),
        parts_(std::move(parts)...) {}

  template <Number N>
    requires(requires { typename Rebound<typename Slots::Ring, N>; } && ...)
  auto rebind() const {
    return boost::hana::unpack(
        parts_, [](const auto&... part) { return trellis::Product(part.template rebind<N>()...); });
  }

  Value zero() const {
    return each([](const auto& ring) { return ring.zero(); });
  }
  Value one() const {
    return each([](const auto& ring) { return ring.one(); });
  }
  [[gnu::flatten]] Value plus(const Value& a, const Value& b) const {
    return each([](const auto& ring, auto& x, auto& y) { return ring.plus(x, y); }, a, b);
  }
  [[gnu::flatten]] Value times(const Value& a, const Value& b) const {
    return each([](const auto& ring, auto& x, auto& y) { return ring.times(x, y); }, a, b);
  }
  Value lift(Real log_weight) const
    requires(!uses_sites)
  {
    return each([&](const auto& ring) { return ring.lift(log_weight); });
  }
  Value lift(Real log_weight, Site site) const
    requires uses_sites
  {
    return each([&](const auto& ring) { return trellis::lift(ring, log_weight, site); });
  }

  Real level(const Value& a) const
    requires rescales
  {
    return boost::hana::unpack(
        parts_, [&](const auto&... part) { return detail::joint_level(part.level(a)...); });
  }
  Value scale_of(const Value& a) const
    requires rescales
  {
    return boost::hana::unpack(parts_,
                               [&](const auto&... part) { return Value{part.scale_of(a)...}; });
  }
  Value divide(const Value& a, const Value& scale) const
    requires rescales
  {
    return boost::hana::unpack(
        parts_, [&](const auto&... part) { return Value{part.divide(a, scale)...}; });
  }
  std::vector<double> coordinates(const Value& a) const
    requires(detail::HasCoordinates<typename Slots::Ring> && ...)
  {
    std::vector<double> numbers;
    boost::hana::for_each(parts_, [&](const auto& part) {
      detail::append_coordinates(numbers, part.semiring, part.in(a));
    });
    return numbers;
  }

  bool time_invariant;

 protected:
  template <std::size_t index>
  const auto& semiring() const {
    return boost::hana::at_c<index>(parts_).semiring;
  }

 private:
  /// The value that has `operation(semiring, its part of each operand...)` in each slot.
  template <class Operation, class... Operands>
  Value each(Operation operation, const Operands&... operands) const {
    const auto in_slot = [&]<class Slot>(const detail::Part<Slot>& part) {
      return Slot{operation(part.semiring, part.in(operands)...)};
    };
    return boost::hana::unpack(parts_,
                               [&](const auto&... part) { return Value{in_slot(part)...}; });
  }

  boost::hana::tuple<detail::Part<Slots>...> parts_;
};

namespace detail {

/// A string as a template argument.
template <std::size_t size>
struct Name {
  char letters[size];

  constexpr Name(const char (&text)[size]) { std::copy_n(text, size, letters); }
};

template <Name label, Semiring S>
struct NamedSlot {
  using Ring = S;
  template <Semiring Other>
  using For = NamedSlot<label, Other>;
  static constexpr std::string_view name = label.letters;

  ValueOf<S> value{};
};

}  // namespace detail

/// One part of a Product. Each needs a name of its own.
template <detail::Name name, Semiring S>
detail::Part<detail::NamedSlot<name, S>> named(S semiring) {
  return {std::move(semiring)};
}

/// The result of that name in a Product's value.
template <detail::Name name, Semiring S>
const ValueOf<S>& get(const detail::NamedSlot<name, S>& results) {
  return results.value;
}

/// Calls `visit(name, result)` for each result in a Product's value, in order.
template <class... Slots, class Visit>
void for_each_result(const detail::Record<Slots...>& results, Visit visit) {
  (visit(Slots::name, detail::Part<Slots>::in(results)), ...);
}

}  // namespace trellis
