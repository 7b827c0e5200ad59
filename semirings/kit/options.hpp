#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/parts.hpp>
#include <vector>

namespace trellis::kit {

template <Semiring S>
struct Options {
  std::uint64_t seed = 1;
  /// Generated log-weights lie between -spread and spread. 2000 shows whether anything underflows.
  double spread = 3;
  /// Bounds on the sites that `lift` sees, for a semiring that looks them up in tables of its own.
  std::size_t most_steps = 4000;
  std::size_t most_states = 17;
  /// Numbers agree to within this times the larger of `spread` and their size.
  double tolerance = 1000 * std::numeric_limits<RealOf<S>>::epsilon();
  /// Whether two values agree. Without it, they are compared by their `coordinates`, or else by
  /// their fields if those are all numbers, or else by ==.
  std::function<bool(const ValueOf<S>&, const ValueOf<S>&)> close = nullptr;
  /// A value in words, for counterexamples. Without it, they show the value's numbers.
  std::function<std::string(const ValueOf<S>&)> show = nullptr;
};

namespace detail {

inline bool near(const std::vector<double>& a, const std::vector<double>& b, double tolerance,
                 double spread) {
  return std::ranges::equal(a, b, [&](double x, double y) {
    if (std::isinf(x) || std::isinf(y)) return x == y;
    return std::abs(x - y) <= tolerance * std::max({1.0, spread, std::abs(x), std::abs(y)});
  });
}

inline std::string listed(const std::vector<double>& numbers) {
  std::string text;
  for (const double number : numbers) text += fmt::format("{}{}", text.empty() ? "" : ", ", number);
  return numbers.size() == 1 ? text : "{" + text + "}";
}

/// A semiring under test. Its operations are compiled once, however many laws use them.
template <Semiring S>
struct Subject {
  using Value = ValueOf<S>;
  const S& semiring;
  const Options<S>& options;

  static constexpr bool comparable =
      trellis::detail::HasCoordinates<S> || trellis::detail::HasEquality<S>;

  [[gnu::noinline]] Value plus(const Value& a, const Value& b) const { return semiring.plus(a, b); }
  [[gnu::noinline]] Value times(const Value& a, const Value& b) const {
    return semiring.times(a, b);
  }

  [[gnu::noinline]] bool close(const Value& a, const Value& b) const {
    if (options.close) return options.close(a, b);
    if constexpr (trellis::detail::HasCoordinates<S>) {
      return near(numbers(a), numbers(b), options.tolerance, options.spread);
    } else {
      return same(a, b);
    }
  }

  /// With no allowance for rounding, where the type can tell.
  bool same(const Value& a, const Value& b) const {
    if constexpr (trellis::detail::HasEquality<S>) return trellis::detail::same_value<S>(a, b);
    return options.close && options.close(a, b);
  }

  /// Nothing if the values agree, and otherwise what they are.
  [[gnu::noinline]] std::optional<std::string> differ(const Value& a, const Value& b) const {
    if (close(a, b)) return std::nullopt;
    return fmt::format("{} is not {}", show(a), show(b));
  }

  std::string show(const Value& a) const {
    if (options.show) return options.show(a);
    if constexpr (trellis::detail::HasCoordinates<S>) return listed(numbers(a));
    return "(a value)";
  }

  [[gnu::noinline]] std::vector<double> numbers(const Value& a) const
    requires trellis::detail::HasCoordinates<S>
  {
    std::vector<double> found;
    trellis::detail::append_coordinates(found, semiring, a);
    return found;
  }
};

}  // namespace detail
}  // namespace trellis::kit
