#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <ranges>
#include <utility>
#include <vector>

// Arithmetic on a number, or on arrays or vectors of numbers however nested. A vector's missing
// entries count as zero, so an empty one is zero whatever the number of features.
namespace trellis::detail {

template <class Entry, class T, std::size_t size>
std::array<Entry, size> room_for(const std::array<T, size>& /*a*/,
                                 const std::array<T, size>& /*b*/) {
  return {};
}

template <class Entry, class T>
std::vector<Entry> room_for(const std::vector<T>& a, const std::vector<T>& b) {
  return std::vector<Entry>(std::max(a.size(), b.size()));
}

/// `function(x, y)` for each pair of matching numbers, in the shape of the operands.
template <class Function, class T>
[[gnu::always_inline]] inline auto elementwise(Function function, const T& a, const T& b) {
  if constexpr (std::ranges::range<T>) {
    const typename T::value_type none{};
    auto result = room_for<decltype(elementwise(function, none, none))>(a, b);
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = elementwise(function, i < a.size() ? a[i] : none, i < b.size() ? b[i] : none);
    }
    return result;
  } else {
    return function(a, b);
  }
}

/// `function(x)` for each number.
template <class Function, class T>
[[gnu::always_inline]] inline auto elementwise(Function function, const T& a) {
  return elementwise([&](const auto& x, const auto& /*same*/) { return function(x); }, a, a);
}

template <class T, class N>
[[gnu::always_inline]] inline T scaled_by(const N& factor, const T& a) {
  return elementwise([&](N x) -> N { return factor * x; }, a);
}

template <class N, class T>
auto converted(const T& a) {
  return elementwise([](auto x) { return static_cast<N>(x); }, a);
}

template <class Entry>
inline constexpr auto blank = [](const auto& /*number*/) { return Entry{}; };

/// T with an Entry in place of each number.
template <class Entry, class T>
using ShapeOf = decltype(elementwise(blank<Entry>, std::declval<const T&>()));

template <class T>
void append_numbers(std::vector<double>& numbers, const T& a) {
  if constexpr (std::ranges::range<T>) {
    for (const auto& entry : a) append_numbers(numbers, entry);
  } else {
    numbers.push_back(static_cast<double>(a));
  }
}

}  // namespace trellis::detail
