#pragma once

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <trellis/models/families/support.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct PoissonParameters {
  std::vector<double> rate;  ///< 0 is legal.
};

class Poisson : public detail::Parametrised<PoissonParameters> {
 public:
  static constexpr std::string_view name = "poisson";
  static constexpr Isa isa = Isa::dispatched;
  static constexpr bool discrete = true;

  explicit Poisson(std::vector<double> rate) : Parametrised({std::move(rate)}) {
    detail::check_parameter("rate", parameters_.rate, states(), detail::Domain::non_negative);
    for (const double each : parameters_.rate) log_rate_.push_back(std::log(each));
  }
  Poisson(std::initializer_list<double> rate) : Poisson(std::vector<double>(rate)) {}

  std::size_t states() const { return parameters_.rate.size(); }
  static double highest_count() { return 0x1p53; }
  static std::string_view fault(double x) { return detail::count_fault(x); }

  template <Number N>
  struct Count {
    N x;
    N log_factorial;  ///< For small counts.
    N log_x;          ///< For large counts, as is `peak`, the log-density at a rate of x.
    N peak;
    bool any_large;
  };

  template <Number N>
  Count<N> prepare(N x) const {
    const N log_factorial = detail::lanewise(min(x, largest_small), [&](double small) {
      return log_factorials_[static_cast<int>(small)];
    });
    if (!any(x > largest_small)) return {x, log_factorial, 0, 0, false};
    const N log_x = log(x);
    const N peak = (-0.5 * log_x) - detail::log_sqrt_two_pi - detail::stirling_series(x);
    return {x, log_factorial, log_x, peak, true};
  }

  /// The textbook formula cancels for large counts, which take the saddle-point form instead.
  template <Number N>
  N log_density(std::size_t state, const Count<N>& count) const {
    const N rate = parameters_.rate[state];
    const N log_rate = log_rate_[state];
    const N small = select(count.x == 0, N(0), count.x * log_rate) - rate - count.log_factorial;
    if (!count.any_large) return small;
    const N large = count.peak - detail::deviance(count.x, rate, count.log_x - log_rate);
    return select(count.x > largest_small, large, small);
  }
  template <Number N>
  N log_density(std::size_t state, N x) const {
    return log_density(state, prepare(x));
  }

  double sample(std::size_t state, Random& random) const {
    return draw_poisson(random, parameters_.rate[state]);
  }
  double expected_value(std::size_t state) const { return parameters_.rate[state]; }
  double cdf(std::size_t state, double x, Tail tail = Tail::lower) const {
    if (x < 0) return tail == Tail::lower ? 0 : 1;
    return detail::gamma_cdf(std::floor(x) + 1, parameters_.rate[state], detail::opposite(tail));
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return {.moments = weighted_moments(series, weights)};
  }
  Poisson fitted(const EmissionStatistics& statistics, const UpdateRules& rules) const {
    if (!rules.updates("rate")) return *this;
    std::vector<double> rate = parameters_.rate;
    for (const std::size_t state : statistics.visited()) {
      rate[state] = statistics.moments[state].mean[0];
    }
    return Poisson(std::move(rate));
  }
  std::size_t free_parameters(const UpdateRules& rules) const {
    return states() * rules.updated({"rate"});
  }

 private:
  static constexpr double largest_small = detail::tabulated_factorials - 1;

  std::vector<double> log_rate_;
  const double* log_factorials_ = detail::log_factorials();
};

}  // namespace trellis
