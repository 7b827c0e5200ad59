#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <numbers>
#include <span>
#include <trellis/lanes.hpp>
#include <trellis/models/family.hpp>

/// Special functions for the families, in forms that do not cancel when their arguments are large.
namespace trellis::detail {

inline constexpr double log_sqrt_two_pi = 0.91893853320467274178;

/// The log of the sum of exp(term(index)) for each index below `count`.
template <std::invocable<std::size_t> Term>
double log_sum(std::size_t count, Term term) {
  double peak = -infinity<double>;
  for (std::size_t index = 0; index < count; ++index) peak = max(peak, term(index));
  if (peak == -infinity<double>) return peak;  // subtracting it from itself would give NaN
  double sum = 0;
  for (std::size_t index = 0; index < count; ++index) sum += exp(term(index) - peak);
  return peak + log(sum);
}

/// The sum of weights[index] times term(index), which is not called where the weight is zero.
template <std::invocable<std::size_t> Term>
double weighted_sum(std::span<const double> weights, Term term) {
  double sum = 0;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    if (weights[index] > 0) sum += weights[index] * term(index);
  }
  return sum;
}

double log_gamma(double x);
double digamma(double x);
double digamma_minus_log(double x);
double log1p_minus_x(double x);

/// log(x!) for the first whole numbers.
inline constexpr std::size_t tabulated_factorials = 1024;
const double* log_factorials();

/// What Stirling's formula leaves out of log(x!), for x of 16 or more.
template <Number N>
N stirling_series(N x) {
  const N inverse = 1 / x;
  N sum = -691.0 / 360360;
  for (const double term : {1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12}) {
    sum = multiply_add(sum, inverse * inverse, N(term));
  }
  return sum * inverse;
}

/// The same for any positive x.
double stirling_error(double x);

/// log Gamma(x + steps) - log Gamma(x).
double log_rising(double x, double steps);

/// x log(x / mean) + mean - x, for positive x, given the logarithm.
template <Number N>
N deviance(N x, N mean, N log_ratio) {
  const N gap = x - mean;
  const N v = gap / (x + mean);
  N series = 0;
  for (int odd = 17; odd > 1; odd -= 2) series = multiply_add(series, v * v, N(1.0 / odd));
  return select(abs(v) < 0.1, v * multiply_add(2 * x * v * v, series, gap),
                multiply_add(x, log_ratio, -gap));
}

/// The binomial log-probability, for counts that need not be whole. `q` is 1 - p.
double log_binomial(double successes, double failures, double p, double q);

double normal_cdf(double z, Tail tail);
double normal_quantile(double probability);
/// With scale 1.
double gamma_cdf(double shape, double x, Tail tail);
double beta_cdf(double alpha, double beta, double x, Tail tail);

inline Tail opposite(Tail tail) { return tail == Tail::lower ? Tail::upper : Tail::lower; }

/// The same angle, from -pi to pi.
inline double wrapped(double angle) { return std::remainder(angle, 2 * std::numbers::pi); }

/// Of the von Mises distribution with mean 0: the density at 0, the mean of 1 - cos(x), and the
/// probability from -pi to an angle in [-pi, pi].
double von_mises_peak(double concentration);
double von_mises_dispersion(double concentration);
double von_mises_cdf(double concentration, double angle);

/// Where a function with one peak is highest between two positive bounds, given its slope.
double find_peak(const std::function<double(double)>& slope, double low, double high);

}  // namespace trellis::detail
