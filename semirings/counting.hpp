#pragma once

#include <array>
#include <boost/multiprecision/cpp_int.hpp>
#include <concepts>
#include <trellis/semiring.hpp>
#include <trellis/total.hpp>

namespace trellis {

/// An integer of any size. `str()` gives its decimal digits.
using BigInteger = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                                 boost::multiprecision::et_off>;

/// The exact number of feasible paths. It has O(T) digits, so a sweep takes O(T^2 K^2) time.
template <std::floating_point Real = double>
struct Counting {
  using Value = BigInteger;
  static constexpr bool commutative = true;

  Value zero() const { return 0; }
  Value one() const { return 1; }
  Value plus(const Value& a, const Value& b) const { return a + b; }
  Value times(const Value& a, const Value& b) const { return a * b; }
  Value lift(Real log_weight) const { return log_weight > -infinity<Real> ? 1 : 0; }

  Value multiply_add(const Value& a, const Value& b, Value sum) const {
    if (b == 1) {
      sum += a;
    } else if (!b.is_zero()) {
      sum += a * b;
    }
    return sum;
  }
  std::array<double, 1> coordinates(const Value& a) const { return {a.convert_to<double>()}; }
};
static_assert(Commutative<Counting<>>);

/// The number of feasible paths of a chain, or of each sequence of a batch.
template <ChainOrBatch Input>
auto count_paths(const Input& input) {
  return total<Isa::scalar>(Counting<>{}, input);
}

}  // namespace trellis
