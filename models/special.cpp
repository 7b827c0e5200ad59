#include <algorithm>
#include <array>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <numbers>
#include <trellis/models/special.hpp>

namespace trellis::detail {
namespace {

namespace math = boost::math;
namespace policies = math::policies;
using std::numbers::pi;

constexpr policies::policy<policies::promote_double<false>,
                           policies::overflow_error<policies::ignore_error>>
    policy;

/// The sum over j > 0 of term(j) I_j(x) / I_0(x), by backward recurrence on the Bessel ratios.
template <class Term>
double bessel_sum(double x, Term term) {
  double ratio = 0;
  double sum = 0;
  for (int j = 30 + static_cast<int>(10 * std::sqrt(x)); j > 0; --j) {
    ratio = x / ((2 * j) + (x * ratio));
    sum = ratio * (term(j) + sum);
  }
  return sum;
}

constexpr double asymptotic_concentration = 1e4;

}  // namespace

double log_gamma(double x) { return math::lgamma(x, policy); }
double digamma(double x) { return math::digamma(x, policy); }
double log1p_minus_x(double x) { return x > -1 ? math::log1pmx(x, policy) : -infinity<double>; }

double digamma_minus_log(double x) {
  if (x < 100) return digamma(x) - std::log(x);
  const double square = 1 / (x * x);
  return (-0.5 / x) - (square * ((1.0 / 12) - (square * ((1.0 / 120) - (square / 252)))));
}

const double* log_factorials() {
  static const auto table = [] {
    std::array<double, tabulated_factorials> logs{};
    for (std::size_t x = 0; x < logs.size(); ++x) logs[x] = log_gamma(static_cast<double>(x) + 1);
    return logs;
  }();
  return table.data();
}

double stirling_error(double x) {
  if (x >= 16) return stirling_series(x);
  const auto whole = static_cast<std::size_t>(x);
  const double exact = static_cast<double>(whole) == x ? log_factorials()[whole] : log_gamma(x + 1);
  return exact - ((x + 0.5) * std::log(x)) + x - log_sqrt_two_pi;
}

double log_rising(double x, double steps) {
  return stirling_error(x + steps) - stirling_error(x) + ((x - 0.5) * std::log1p(steps / x)) +
         (steps * (std::log(x + steps) - 1));
}

double log_binomial(double successes, double failures, double p, double q) {
  const auto log_of = [](double chance, double rest) {
    return rest < 0.5 ? std::log1p(-rest) : std::log(chance);
  };
  if (successes == 0) return failures * log_of(q, p);
  if (failures == 0) return successes * log_of(p, q);
  const double trials = successes + failures;
  const auto part = [&](double count, double chance) {
    const double log_ratio = std::log(count / trials) - std::log(chance);
    return stirling_error(count) + deviance(count, trials * chance, log_ratio);
  };
  return stirling_error(trials) - part(successes, p) - part(failures, q) - log_sqrt_two_pi -
         (0.5 * std::log(successes / trials * failures));
}

double normal_cdf(double z, Tail tail) {
  return 0.5 * std::erfc((tail == Tail::lower ? -z : z) / std::numbers::sqrt2);
}

double normal_quantile(double probability) {
  return -std::numbers::sqrt2 * math::erfc_inv(2 * probability, policy);
}

double gamma_cdf(double shape, double x, Tail tail) {
  const double gap = x > 0 && x < 1e308 ? deviance(shape, x, std::log(shape) - std::log(x)) : 1e308;
  // Past this a tail is below the smallest double, and Boost can overflow.
  if (gap > 800) return (x > shape) == (tail == Tail::lower) ? 1 : 0;
  if (shape < 1e6) {
    return tail == Tail::lower ? math::gamma_p(shape, x, policy) : math::gamma_q(shape, x, policy);
  }
  // Boost's series has about sqrt(shape) terms. One term of Temme's expansion is good to 1e-10.
  const double z = std::copysign(std::sqrt(2 * gap), x - shape);
  const double eta = z / std::sqrt(shape);
  const double skew = (-1.0 / 3) + (eta * ((1.0 / 12) - (eta * ((2.0 / 135) - (eta / 864)))));
  const double correction = skew * std::exp(-gap - log_sqrt_two_pi) / std::sqrt(shape);
  return normal_cdf(z, tail) + (tail == Tail::lower ? -correction : correction);
}

double beta_cdf(double alpha, double beta, double x, Tail tail) {
  x = std::clamp(x, 0.0, 1.0);
  return tail == Tail::lower ? math::ibeta(alpha, beta, x, policy)
                             : math::ibetac(alpha, beta, x, policy);
}

double von_mises_peak(double concentration) {
  if (concentration < asymptotic_concentration) {
    return (1 + (2 * bessel_sum(concentration, [](int) { return 1; }))) / (2 * pi);
  }
  const double u = 1 / (8 * concentration);
  return std::sqrt(concentration / (2 * pi)) / (1 + (u * (1 + (u * (4.5 + (37.5 * u))))));
}

double von_mises_dispersion(double concentration) {
  if (concentration < asymptotic_concentration) {
    return 1 - bessel_sum(concentration, [](int j) { return j == 1 ? 1 : 0; });
  }
  const double u = 1 / concentration;
  return u * (0.5 + (u * (1 + u) / 8));
}

double von_mises_cdf(double concentration, double angle) {
  if (concentration < asymptotic_concentration) {
    const double waves = bessel_sum(concentration, [&](int j) { return std::sin(j * angle) / j; });
    return 0.5 + (angle / (2 * pi)) + (waves / pi);
  }
  const double z = 2 * std::sqrt(concentration) * std::sin(angle / 2);
  return normal_cdf(z * (1 - (1 / (8 * concentration))), Tail::lower);
}

double find_peak(const std::function<double(double)>& slope, double low, double high) {
  const double at_high = slope(high);
  if (at_high >= 0) return high;
  const double at_low = slope(low);
  if (at_low <= 0) return low;
  boost::uintmax_t evaluations = 200;
  const auto [left, right] = math::tools::toms748_solve(
      [&](double log_x) { return slope(std::exp(log_x)); }, std::log(low), std::log(high), at_low,
      at_high, [](double a, double b) { return b - a < 1e-13; }, evaluations, policy);
  return std::exp((left + right) / 2);
}

}  // namespace trellis::detail
