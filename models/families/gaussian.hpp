#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct GaussianParameters {
  std::vector<double> mean;
  std::vector<double> sd;
};

class Gaussian : public detail::Parametrised<GaussianParameters> {
 public:
  static constexpr std::string_view name = "gaussian";
  static constexpr Isa isa = Isa::dispatched;

  Gaussian(std::vector<double> mean, std::vector<double> sd)
      : Parametrised({std::move(mean), std::move(sd)}) {
    detail::check_parameter("mean", parameters_.mean, states(), detail::Domain::real);
    detail::check_parameter("sd", parameters_.sd, states(), detail::Domain::positive);
    for (std::size_t state = 0; state < states(); ++state) {
      terms_.push_back({parameters_.mean[state], std::sqrt(0.5) / parameters_.sd[state],
                        -std::log(parameters_.sd[state]) - detail::log_sqrt_two_pi});
    }
  }

  std::size_t states() const { return parameters_.mean.size(); }

  template <Number N>
  N log_density(std::size_t state, N x) const {
    const Terms& terms = terms_[state];
    const N distance = (x - terms.mean) * terms.scaling;
    return terms.peak - (distance * distance);
  }

  double sample(std::size_t state, Random& random) const {
    return parameters_.mean[state] + (parameters_.sd[state] * draw_normal(random));
  }
  double expected_value(std::size_t state) const { return parameters_.mean[state]; }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    return detail::normal_cdf((x - parameters_.mean[state]) / parameters_.sd[state], tail);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return {.moments = weighted_moments(series, weights)};
  }
  Gaussian fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    auto [mean, sd] = parameters_;
    for (const std::size_t state : statistics.visited()) {
      const Moments& moments = statistics.moments[state];
      if (rules.updates("mean")) mean[state] = moments.mean[0];
      if (rules.updates("sd")) {
        const double spread = std::sqrt(moments.mean_square_about(mean[state]));
        sd[state] = rules.held(state, spread, rules.floor());
      }
    }
    return {std::move(mean), std::move(sd)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"mean", "sd"});
  }

 private:
  struct Terms {
    double mean;
    double scaling;
    double peak;
  };
  std::vector<Terms> terms_;
};

}  // namespace trellis
