#include <rapidcheck.h>

#include <any>
#include <trellis/semirings/bottleneck.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/scaled.hpp>

#include "support/conformance.hpp"

namespace trellis::test {
namespace {

struct NotDistributive : MaxPlus<> {
  Value plus(Value a, Value b) const { return a == zero() || b == zero() ? max(a, b) : a + b; }
};

struct WrongZero : MaxPlus<> {
  Value zero() const { return -1e5; }
};

struct FalselySelective : LogSumExp<> {
  static constexpr bool selective = true;
};

struct FalselyStrict : Bottleneck<> {
  static constexpr bool strictly_monotone = true;
};

struct FalselyInvariant : MaxPlus<> {
  static constexpr bool time_invariant = true;
  Value lift(double log_weight, Site site) const {
    return log_weight + static_cast<double>(site.step);
  }
};

/// Upper triangular max-plus matrices, which do not commute.
struct FalselyCommutative {
  using Value = std::array<double, 3>;
  static constexpr bool commutative = true;
  static constexpr double never = -infinity<double>;

  Value zero() const { return {never, never, never}; }
  Value one() const { return {0, never, 0}; }
  Value plus(Value a, Value b) const { return {max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])}; }
  Value times(Value a, Value b) const {
    return {a[0] + b[0], max(a[0] + b[1], a[1] + b[2]), a[2] + b[2]};
  }
  Value lift(double log_weight) const { return {log_weight, 2 * log_weight, 3 * log_weight}; }
};

struct WrongHooks : LogSumExp<> {
  Value multiply_add(Value a, Value b, Value sum) const { return max(sum, a + b); }
  Value divide(Value a, Value b) const { return a + b; }
  Value raise(double sum, double /*level*/) const { return std::log(sum); }
};

/// Lawful on one number, but lets any lane decide for all.
template <Number Real = double>
struct MixesLanes {
  using Value = Real;
  Value zero() const { return -infinity<Real>; }
  Value one() const { return 0; }
  Value plus(Value a, Value b) const { return any(a > b) ? a : b; }
  Value times(Value a, Value b) const { return a + b; }
  Value lift(Real log_weight) const { return log_weight; }
};

/// Sum-product on values that C++ can neither compare nor print, like those of another language.
struct Opaque {
  using Value = std::any;
  static double in(const Value& a) { return std::any_cast<double>(a); }

  Value zero() const { return 0.0; }
  Value one() const { return 1.0; }
  Value plus(const Value& a, const Value& b) const { return in(a) + in(b); }
  Value times(const Value& a, const Value& b) const { return in(a)*in(b); }
  Value lift(double log_weight) const { return std::exp(log_weight); }
};

std::string failures(const kit::Report& report) {
  CHECK(!report.passed());
  return report.text();
}

}  // namespace

TEST_CASE("the kit catches broken laws, with the smallest counterexample") {
  CHECK_THAT(failures(kit::check<Isa::scalar>(NotDistributive{})),
             says("FAILED: times distributes from the left") &&
                 says("with a = lift(1), b = one(), c = one(): 1 is not 2") &&
                 says("FAILED: the engine agrees with enumerating") && says("RandomChain("));
  CHECK_THAT(failures(kit::check_laws(WrongZero{})),
             says("FAILED: lift(-infinity) is zero()") && says("FAILED: zero() times anything"));
}

TEST_CASE("the kit catches falsely declared properties, and nothing else about them") {
  const auto only = [](const kit::Report& report, std::string_view claim) {
    INFO(report.text());
    CHECK(report.refutes(claim));
    CHECK(std::ranges::count_if(report.findings, [](const kit::Finding& finding) {
            return finding.counterexample.has_value();
          }) == 1);
  };
  only(kit::check_laws(FalselySelective{}), "selective");
  only(kit::check_laws(FalselyStrict{}), "strictly_monotone");
  only(kit::check_laws(FalselyCommutative{}), "commutative: a b");
  only(kit::check_laws(FalselyInvariant{}), "time_invariant");
}

TEST_CASE("the kit catches wrong hooks") {
  const kit::Report report = kit::check_laws(WrongHooks{});
  CHECK(report.refutes("multiply_add gives"));
  CHECK(report.refutes("divide undoes"));
  CHECK(report.refutes("lower, multiply_add and raise"));
}

TEST_CASE("the kit catches a semiring whose lanes interfere") {
  CHECK(kit::check_laws(MixesLanes<>{}).passed());
  const kit::Report report = kit::check(MixesLanes<>{});
  CHECK(report.refutes("plus in one lane"));
  CHECK(report.refutes("states in lanes"));
  CHECK(report.refutes("sequences in lanes"));
  CHECK(!report.refutes("enumerating"));
}

TEST_CASE("the kit takes a comparison for opaque values, and finds their overflow") {
  CHECK_THROWS_WITH(kit::check(Opaque{}), says("`close`"));
  kit::Options<Opaque> options;
  options.close = [](const std::any& a, const std::any& b) {
    return std::abs(Opaque::in(a)-Opaque::in(b)) <= 1e-12 * Opaque::in(a);
  };
  options.show = [](const std::any& a) { return fmt::format("<{}>", Opaque::in(a)); };
  require_passed(kit::check(Opaque{}, options));
  options.spread = 2000;
  CHECK_THAT(failures(kit::check(Opaque{}, options)), says("<inf>"));
}

TEST_CASE("Scaled numbers obey the laws of arithmetic far beyond the range of a double") {
  const auto any_scaled = [] {
    const double log_weight = *rc::gen::inRange(-1'000'000'000, 1'000'000'000) / 1024.0;
    const double shrunk = *rc::gen::element(log_weight, log_weight / 0x1p18, -infinity<double>);
    return Scaled<>::from_log(shrunk);
  };
  const auto same = [](Scaled<> a, Scaled<> b) {
    if (min(a.exponent, b.exponent) == -infinity<double>) return a.exponent == b.exponent;
    return std::abs(to_double(a / b) - 1) < 1e-15;
  };
  CHECK(rc::check("sums and products", [&] {
    const Scaled<> a = any_scaled();
    const Scaled<> b = any_scaled();
    const Scaled<> c = any_scaled();
    RC_ASSERT(same(a + b, b + a) && same(a * b, b * a));
    RC_ASSERT(same((a + b) + c, a + (b + c)) && same((a * b) * c, a * (b * c)));
    RC_ASSERT(same(a * (b + c), (a * b) + (a * c)));
    RC_ASSERT(same(a + Scaled<>::zero(), a) && same(a * Scaled<>::one(), a));
    RC_ASSERT(same(a * Scaled<>::zero(), Scaled<>::zero()));
    RC_ASSERT(b.exponent == -infinity<double> || same(a * b / b, a));
  }));
  CHECK(rc::check("exp and log", [&] {
    const double x = *rc::gen::inRange(-700'000, 700'000) / 1024.0;
    const double y = *rc::gen::inRange(-100'000'000, 100'000'000) / 1024.0;
    RC_ASSERT(std::abs((to_double(Scaled<>::from_log(x)) / std::exp(x)) - 1) < 1e-15);
    RC_ASSERT(std::abs(log(Scaled<>::from_log(y)) - y) <= 5e-16 * max(1.0, std::abs(y)));
  }));
}

}  // namespace trellis::test
