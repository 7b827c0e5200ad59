#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <trellis/errors.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/parts.hpp>
#include <trellis/semirings/features.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// Splits the total of Base by a count: coefficient m is the total over the paths on which the
/// feature adds up to m. Coefficient `degree` takes every higher count too, and those missing from
/// the end are zero. A sweep takes O(T K^2 degree) time.
template <Semiring Base = SumProduct<>, ScalarFeature Feature = Switches>
struct Polynomial {
  using Value = std::vector<ValueOf<Base>>;
  using LogWeight = RealOf<Base>;
  static constexpr bool commutative = Commutative<Base>;

  std::size_t degree;
  Base base{};
  Feature feature{};
  bool time_invariant = trellis::time_invariant(base) && detail::ignores_step(feature);

  Value zero() const { return {}; }
  Value one() const { return Value(1, base.one()); }
  Value plus(Value a, const Value& b) const { return multiply_add(b, one(), std::move(a)); }
  Value times(const Value& a, const Value& b) const { return multiply_add(a, b, {}); }

  Value multiply_add(const Value& a, const Value& b, Value sum) const {
    for (std::size_t j = 0; j < b.size() && !a.empty(); ++j) {
      if (detail::is_zero(base, b[j])) continue;
      sum.resize(std::max(sum.size(), std::min(a.size() - 1 + j, degree) + 1), base.zero());
      for (std::size_t i = 0; i < a.size(); ++i) {
        const std::size_t power = std::min(i + j, degree);
        sum[power] = trellis::multiply_add(base, a[i], b[j], std::move(sum[power]));
      }
    }
    return sum;
  }

  /// Throws InvalidInput if the feature is not a count.
  Value lift(LogWeight log_weight, Site site) const {
    const double count = feature(site);
    if (!(count >= 0) || count != std::floor(count)) {
      throw InvalidInput("step {}: the feature is {}; a polynomial needs a whole number from 0 up",
                         site.step, count);
    }
    Value monomial(static_cast<std::size_t>(min(count, degree)), base.zero());
    monomial.push_back(trellis::lift(base, log_weight, site));
    return monomial;
  }

  LogWeight level(const Value& a) const
    requires Rescalable<Base>
  {
    return a.empty() ? -infinity<LogWeight> : base.level(leading(a));
  }
  Value scale_of(const Value& a) const
    requires Rescalable<Base>
  {
    return a.empty() ? one() : Value(1, detail::scale_of(base, leading(a)));
  }
  Value divide(Value a, const Value& scale) const
    requires Rescalable<Base>
  {
    for (auto& coefficient : a) coefficient = base.divide(std::move(coefficient), scale.front());
    return a;
  }
  std::vector<double> coordinates(const Value& a) const
    requires detail::HasCoordinates<Base>
  {
    std::vector<double> numbers;
    for (std::size_t power = 0; power < a.size(); ++power) {
      if (detail::is_zero(base, a[power])) continue;
      numbers.push_back(static_cast<double>(power));
      detail::append_coordinates(numbers, base, a[power]);
    }
    return numbers;
  }

 private:
  const ValueOf<Base>& leading(const Value& a) const {
    return *std::ranges::max_element(a, {}, [&](const auto& x) { return base.level(x); });
  }
};
static_assert(Rescalable<Polynomial<>>);

template <Semiring Base = SumProduct<>, ScalarFeature Feature = Switches>
Polynomial(std::size_t, Base = {}, Feature = {}) -> Polynomial<Base, Feature>;

}  // namespace trellis
