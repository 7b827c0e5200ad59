#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct LogNormalParameters {
  std::vector<double> mean_log;
  std::vector<double> sd_log;
};

/// The logarithm of the observation is Gaussian.
class LogNormal : public detail::Parametrised<LogNormalParameters> {
 public:
  static constexpr std::string_view name = "log_normal";
  static constexpr Isa isa = Isa::dispatched;

  LogNormal(std::vector<double> mean_log, std::vector<double> sd_log)
      : Parametrised({std::move(mean_log), std::move(sd_log)}), logs_(checked(parameters_)) {}

  std::size_t states() const { return logs_.states(); }
  static std::string_view fault(double x) {
    return x > 0 ? "" : "is not positive, as the log_normal family needs";
  }

  template <Number N>
  static detail::WithLog<N> prepare(N x) {
    return {x, log(x)};
  }
  template <Number N>
  N log_density(std::size_t state, const detail::WithLog<N>& value) const {
    return logs_.log_density(state, value.log_x) - value.log_x;
  }
  template <Number N>
  N log_density(std::size_t state, N x) const {
    return log_density(state, prepare(x));
  }

  double sample(std::size_t state, Random& random) const {
    return std::exp(logs_.sample(state, random));
  }
  double expected_value(std::size_t state) const {
    return std::exp(parameters_.mean_log[state] + (std::pow(parameters_.sd_log[state], 2) / 2));
  }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    return logs_.cdf(state, std::log(max(x, 0)), tail);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    const auto features = [](double x) { return std::array{std::log(x)}; };
    return {.moments = weighted_moments(series, weights, features)};
  }
  LogNormal fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    auto [mean_log, sd_log] = parameters_;
    for (const std::size_t state : statistics.visited()) {
      const Moments& logs = statistics.moments[state];
      if (rules.updates("mean_log")) mean_log[state] = logs.mean[0];
      if (rules.updates("sd_log")) {
        sd_log[state] = rules.held(state, std::sqrt(logs.mean_square_about(mean_log[state])),
                                   rules.floor_relative_to(std::exp(logs.mean[0])));
      }
    }
    return {std::move(mean_log), std::move(sd_log)};
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"mean_log", "sd_log"});
  }

 private:
  static Gaussian checked(const Parameters& given) {
    const std::size_t states = given.mean_log.size();
    detail::check_parameter("mean_log", given.mean_log, states, detail::Domain::real);
    detail::check_parameter("sd_log", given.sd_log, states, detail::Domain::positive);
    return {given.mean_log, given.sd_log};
  }

  Gaussian logs_;
};

}  // namespace trellis
