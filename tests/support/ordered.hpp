#pragma once

#include <fmt/format.h>

#include <set>
#include <string>
#include <trellis/lanes.hpp>
#include <trellis/semiring.hpp>

// Semirings whose times does not commute.
namespace trellis::test {

/// Sets of words, with one letter for each factor, so a total spells out every path in order.
struct Words {
  using Value = std::set<std::string>;

  Value zero() const { return {}; }
  Value one() const { return {""}; }
  Value plus(Value a, const Value& b) const {
    a.insert(b.begin(), b.end());
    return a;
  }
  Value times(const Value& a, const Value& b) const {
    Value words;
    for (const auto& first : a) {
      for (const auto& second : b) words.insert(first + second);
    }
    return words;
  }
  Value lift(double log_weight, Site site) const {
    return {fmt::format("({} {} {} {} {})", static_cast<int>(site.factor), site.step, site.from,
                        site.to, log_weight)};
  }
};

/// Upper triangular 2 by 2 matrices: flat, so they run in lanes, and with state to rebind.
template <class Real = double>
struct Triangles {
  struct Value {
    Real top;
    Real corner;
    Real bottom;
  };
  Real rate = 1;

  Value zero() const { return {0, 0, 0}; }
  Value one() const { return {1, 0, 1}; }
  Value plus(Value a, Value b) const {
    return {a.top + b.top, a.corner + b.corner, a.bottom + b.bottom};
  }
  Value times(Value a, Value b) const {
    return {a.top * b.top, (a.top * b.corner) + (a.corner * b.bottom), a.bottom * b.bottom};
  }
  Value lift(Real log_weight) const {
    const Real size = 1 / (1 + abs(log_weight));
    return {size, rate * size * size * size, select(log_weight > 0, size * size, size / 2)};
  }
};

}  // namespace trellis::test
