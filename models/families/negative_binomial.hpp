#pragma once

#include <cmath>
#include <cstddef>
#include <map>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct NegativeBinomialParameters {
  std::vector<double> mean;  ///< 0 is legal.
  std::vector<double> size;  ///< The variance is mean + mean^2 / size.
};

class NegativeBinomial : public detail::Parametrised<NegativeBinomialParameters> {
 public:
  static constexpr std::string_view name = "negative_binomial";
  static constexpr bool discrete = true;

  NegativeBinomial(std::vector<double> mean, std::vector<double> size)
      : Parametrised({std::move(mean), std::move(size)}) {
    detail::check_parameter("mean", parameters_.mean, states(), detail::Domain::non_negative);
    detail::check_parameter("size", parameters_.size, states(), detail::Domain::positive);
  }

  std::size_t states() const { return parameters_.mean.size(); }
  static std::string_view fault(double x) { return detail::count_fault(x); }

  double log_density(std::size_t state, double x) const {
    const double mean = parameters_.mean[state];
    const double size = parameters_.size[state];
    return detail::log_binomial(size, x, size / (size + mean), mean / (size + mean)) -
           std::log1p(x / size);
  }

  double sample(std::size_t state, Random& random) const {
    const double size = parameters_.size[state];
    return draw_poisson(random, parameters_.mean[state] / size * draw_gamma(random, size));
  }
  double expected_value(std::size_t state) const { return parameters_.mean[state]; }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    if (x < 0) return tail == Tail::lower ? 0 : 1;
    const double mean = parameters_.mean[state];
    const double size = parameters_.size[state];
    return size < mean ? detail::beta_cdf(size, std::floor(x) + 1, size / (size + mean), tail)
                       : detail::beta_cdf(std::floor(x) + 1, size, mean / (size + mean),
                                          detail::opposite(tail));
  }

  /// Each state's sample is a histogram: it holds a count once.
  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    std::vector<WeightedSample> samples = weighted_samples(series, weights);
    for (WeightedSample& each : samples) {
      std::map<double, double> histogram;
      for (std::size_t i = 0; i < each.values.size(); ++i) {
        histogram[each.values[i]] += each.weights[i];
      }
      each = {};
      for (const auto& [count, weight] : histogram) {
        each.values.push_back(count);
        each.weights.push_back(weight);
      }
    }
    return {.samples = std::move(samples)};
  }
  /// Counts that vary no more than Poisson ones get a size of 1e8 times their mean, or more.
  NegativeBinomial fitted(const EmissionStatistics& statistics, const UpdateRules& rules) const {
    Parameters next = parameters_;
    for (const std::size_t state : statistics.visited()) {
      const WeightedSample& counts = statistics.samples[state];
      if (rules.updates("mean")) next.mean[state] = counts.moments().mean[0];
      const double mean = next.mean[state];
      if (rules.updates("size") && mean > 0) {
        next.size[state] = detail::find_peak([&](double size) { return slope(counts, mean, size); },
                                             1e-8, max(1e8 * max(mean, 1), next.size[state]));
      }
    }
    return {std::move(next.mean), std::move(next.size)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"mean", "size"});
  }

 private:
  /// The derivative of the log-likelihood by the size.
  static double slope(const WeightedSample& counts, double mean, double size) {
    const double at_size = detail::digamma_minus_log(size);
    double sum = 0;
    for (std::size_t i = 0; i < counts.values.size(); ++i) {
      const double x = counts.values[i];
      const double excess = (x - mean) / (size + mean);
      const double bend = excess < -0.5 ? std::log((size + x) / (size + mean)) - excess
                                        : detail::log1p_minus_x(excess);
      sum += counts.weights[i] * (detail::digamma_minus_log(size + x) - at_size + bend);
    }
    return sum;
  }
};

}  // namespace trellis
