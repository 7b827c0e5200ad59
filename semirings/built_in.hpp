#pragma once

#include <boost/hana/tuple.hpp>
#include <cmath>
#include <string_view>
#include <trellis/semirings/boolean.hpp>
#include <trellis/semirings/bottleneck.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/count_queries.hpp>
#include <trellis/semirings/counting.hpp>
#include <trellis/semirings/entropy.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/k_best_paths.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/max_times.hpp>
#include <trellis/semirings/min_plus.hpp>
#include <trellis/semirings/polynomial.hpp>
#include <trellis/semirings/renyi.hpp>
#include <trellis/semirings/second_order.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <trellis/semirings/tempered.hpp>

namespace trellis {

/// A semiring by name: `make(options)` gives it, and `report(semiring, total)` gives its Figure.
template <class Make, class Report>
struct BuiltIn {
  std::string_view name;
  std::string_view summary;
  Make make;
  Report report;
};

template <class Make, class Report>
BuiltIn(std::string_view, std::string_view, Make, Report) -> BuiltIn<Make, Report>;

namespace detail {

template <Semiring S>
inline constexpr auto plain = [](const TotalOptions&) { return S{}; };

/// The visits or the switches that the options ask for.
struct Counted {
  static constexpr bool time_invariant = true;
  TotalOptions options;

  double operator()(Site site) const {
    if (options.nodes_per_state > 1) {
      site.from /= options.nodes_per_state;
      site.to /= options.nodes_per_state;
    }
    return options.state ? Visits{*options.state}(site) : Switches{}(site);
  }
};

inline AnyFeature counted(const TotalOptions& options) { return Counted{options}; }

inline constexpr auto as_it_is = [](const auto& /*semiring*/, auto value) { return value; };

inline constexpr auto as_weight = [](const auto& /*semiring*/, Scaled<> weight) -> Figure {
  const double number = to_double(weight);
  if (std::isnormal(number) || weight.exponent == -infinity<double>) return number;
  return to_string(weight);
};

/// Reports `average(semiring, value)`, or over no paths the log-weight, minus infinity.
constexpr auto if_possible(auto average) {
  return [average](const auto& semiring, const auto& value) -> double {
    return is_zero(semiring, value) ? -infinity<double> : average(semiring, value);
  };
}

}  // namespace detail

/// The one list of built-in semirings, which the tests and the command read.
inline constexpr auto built_in_semirings = boost::hana::make_tuple(
    BuiltIn{"sum_product", "the likelihood", detail::plain<SumProduct<>>, detail::as_weight},
    BuiltIn{"log_sum_exp", "the log-likelihood", detail::plain<LogSumExp<>>, detail::as_it_is},
    BuiltIn{"max_plus", "the log-probability of the best path", detail::plain<MaxPlus<>>,
            detail::as_it_is},
    BuiltIn{"k_best", "the k best paths",
            [](const TotalOptions& options) { return KBest<>{options.k}; },
            [](const auto&, const auto& entries) { return detail::paths_of(entries); }},
    BuiltIn{"entropy", "the entropy of the posterior over paths", detail::plain<Entropy<>>,
            detail::if_possible([](const auto&, auto value) { return max(0.0, value.entropy()); })},
    BuiltIn{"expectation", "the expected number of switches, or of visits to a state",
            [](const TotalOptions& options) { return Expectation{detail::counted(options)}; },
            detail::if_possible([](const auto&, auto value) { return value.mean; })},
    BuiltIn{"second_order", "the variance of the number of switches or visits",
            [](const TotalOptions& options) { return SecondOrder{detail::counted(options)}; },
            detail::if_possible([](const auto&, auto value) { return value.covariance; })},
    BuiltIn{"polynomial", "the distribution of the number of switches or visits",
            [](const TotalOptions& options) {
              return Polynomial{options.degree, SumProduct<>{}, detail::counted(options)};
            },
            [](const auto&, const auto& value) { return detail::shares_of(value); }},
    BuiltIn{"boolean", "whether any path is feasible", detail::plain<Boolean<>>, detail::as_it_is},
    BuiltIn{"counting", "the exact number of feasible paths", detail::plain<Counting<>>,
            [](const auto&, const BigInteger& count) { return count.str(); }},
    BuiltIn{"min_plus", "the cost (minus the log-probability) of the best path",
            detail::plain<MinPlus<>>, detail::as_it_is},
    BuiltIn{"max_times", "the probability of the best path", detail::plain<MaxTimes<>>,
            detail::as_weight},
    BuiltIn{"bottleneck", "the log of the weakest factor, on the path where that is strongest",
            detail::plain<Bottleneck<>>, detail::as_it_is},
    BuiltIn{"tempered", "from max_plus at temperature 0 to log_sum_exp at 1",
            [](const TotalOptions& options) { return Tempered<>(options.temperature); },
            detail::as_it_is},
    BuiltIn{
        "renyi", "the Renyi entropy of the posterior over paths, of some order",
        [](const TotalOptions& options) { return Renyi<>(options.order); },
        detail::if_possible([](const auto& renyi, auto value) { return renyi.entropy(value); })});

}  // namespace trellis
