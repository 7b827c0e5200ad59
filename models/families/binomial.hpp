#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct BinomialParameters {
  double trials;  ///< The same in every state.
  std::vector<double> probability;
};

class Binomial : public detail::Parametrised<BinomialParameters> {
 public:
  static constexpr std::string_view name = "binomial";
  static constexpr bool discrete = true;

  Binomial(double trials, std::vector<double> probability)
      : Parametrised({trials, std::move(probability)}) {
    if (trials == 0 || !detail::count_fault(trials).empty()) {
      throw InvalidInput("trials is {}; it must be a whole number from 1 to 2^53", trials);
    }
    detail::check_parameter("probability", parameters_.probability, states(),
                            detail::Domain::probability);
  }

  static Binomial placeholder(std::size_t states, const Series& /*series*/,
                              const FamilyChoice& choice) {
    if (!choice.trials) {
      throw InvalidInput(
          "the binomial family needs the number of trials, which the counts do not show");
    }
    return {*choice.trials, std::vector<double>(states, 0.5)};
  }

  std::size_t states() const { return parameters_.probability.size(); }
  std::string_view fault(double x) const {
    return x > parameters_.trials ? "is more than the number of trials" : detail::count_fault(x);
  }

  double log_density(std::size_t state, double x) const {
    const double p = parameters_.probability[state];
    return detail::log_binomial(x, parameters_.trials - x, p, 1 - p);
  }

  double sample(std::size_t state, Random& random) const {
    return draw_binomial(random, parameters_.trials, parameters_.probability[state]);
  }
  double expected_value(std::size_t state) const {
    return parameters_.trials * parameters_.probability[state];
  }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    if (x < 0 || x >= parameters_.trials) return (x < 0) == (tail == Tail::lower) ? 0 : 1;
    return detail::beta_cdf(std::floor(x) + 1, parameters_.trials - std::floor(x),
                            parameters_.probability[state], detail::opposite(tail));
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return {.moments = weighted_moments(series, weights)};
  }
  Binomial fitted(const EmissionStatistics& statistics, const UpdateRules& rules) const {
    if (!rules.updates("probability")) return *this;
    auto [trials, probability] = parameters_;
    for (const std::size_t state : statistics.visited()) {
      probability[state] = min(statistics.moments[state].mean[0] / trials, 1);
    }
    return {trials, std::move(probability)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"probability"});
  }
};

}  // namespace trellis
