#pragma once

#include <concepts>
#include <cstddef>
#include <trellis/lanes.hpp>
#include <trellis/semiring.hpp>
#include <type_traits>
#include <utility>

namespace trellis {
namespace detail {

template <class T>
struct Exactly {
  template <std::same_as<T> Wanted>
  operator Wanted() const;
};

struct Anything {
  template <class Wanted>
  operator Wanted() const;
};

template <class T, std::size_t>
using Repeated = T;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
template <class T, class Field, std::size_t... i>
constexpr bool takes_fields(std::index_sequence<i...> /*count*/) {
  return requires { T{Repeated<Field, i>{}...}; };
}
#pragma GCC diagnostic pop

template <class T, std::size_t count = 0>
constexpr std::size_t field_count() {
  if constexpr (takes_fields<T, Anything>(std::make_index_sequence<count + 1>{})) {
    return field_count<T, count + 1>();
  } else {
    return count;
  }
}

/// Copies the members of one aggregate into another.
template <class To, class From>
To convert_fields(const From& from) {
  constexpr std::size_t count = std::is_empty_v<From> ? 0 : field_count<From>();
  static_assert(count <= 4, "a semiring with over 4 data members needs a member rebind<N>()");
  if constexpr (count == 1) {
    const auto& [a] = from;
    return To{a};
  } else if constexpr (count == 2) {
    const auto& [a, b] = from;
    return To{a, b};
  } else if constexpr (count == 3) {
    const auto& [a, b, c] = from;
    return To{a, b, c};
  } else if constexpr (count == 4) {
    const auto& [a, b, c, d] = from;
    return To{a, b, c, d};
  } else {
    return To{};
  }
}

template <class S, class N>
struct WithNumber {};

template <template <class...> class S, Number Real, class... Rest, class N>
  requires requires { typename S<N, Rest...>; }
struct WithNumber<S<Real, Rest...>, N> {
  using Type = S<N, Rest...>;
};

template <class S, class N>
concept RebindsItself = requires(const S& semiring) { semiring.template rebind<N>(); };

template <class S, class N>
concept RebindsByFields =
    (std::is_aggregate_v<S> || std::is_empty_v<S>) && requires { typename WithNumber<S, N>::Type; };

template <class S>
concept DeclinesLanes = requires { requires !S::vectorise; };

}  // namespace detail

/// A value that is a number N, or an aggregate, however nested, of nothing but such numbers.
template <class Value, class N>
concept Flat =
    std::same_as<Value, N> || (std::is_aggregate_v<Value> && std::is_trivially_copyable_v<Value> &&
                               sizeof(Value) % sizeof(N) == 0 &&
                               detail::takes_fields<Value, detail::Exactly<N>>(
                                   std::make_index_sequence<sizeof(Value) / sizeof(N)>{}));

/// The same semiring, with the same state, over the number type N. This is automatic for an
/// aggregate whose first template argument is its number type; any other gives a member
/// `rebind<N>()`.
template <Number N, Semiring S>
  requires std::same_as<N, RealOf<S>> || detail::RebindsItself<S, N> ||
           detail::RebindsByFields<S, N>
auto rebind(const S& semiring) {
  if constexpr (std::same_as<N, RealOf<S>>) {
    return semiring;
  } else if constexpr (detail::RebindsItself<S, N>) {
    return semiring.template rebind<N>();
  } else {
    return detail::convert_fields<typename detail::WithNumber<S, N>::Type>(semiring);
  }
}

template <Semiring S, Number N>
using Rebound = decltype(rebind<N>(std::declval<const S&>()));

/// A semiring that the engine runs on SIMD registers. Any other takes the scalar route through the
/// same sweep, as does one that declares `static constexpr bool vectorise = false`.
template <class S, Isa isa = native_isa>
concept Vectorisable =
    Semiring<S> && isa != Isa::scalar && !detail::DeclinesLanes<S> && Flat<ValueOf<S>, RealOf<S>> &&
    Flat<ValueOf<Rebound<S, Lanes<RealOf<S>, isa>>>, Lanes<RealOf<S>, isa>>;

}  // namespace trellis
