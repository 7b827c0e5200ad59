#pragma once

#include <boost/hana/tuple.hpp>
#include <cmath>
#include <string_view>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/entropy.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/k_best.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <vector>

namespace trellis {

/// A semiring by name: `make(options)` gives it, and `report(total)` gives its Figure.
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

inline constexpr auto as_it_is = [](auto value) -> Figure { return value; };

inline Figure report_weight(Scaled<> weight) {
  const double number = to_double(weight);
  if (std::isnormal(number) || weight.exponent == -infinity<double>) return number;
  return to_string(weight);
}

inline Figure report_paths(const KBest<>::Value& entries) {
  std::vector<Path> paths;
  for (const auto& entry : entries) paths.push_back({entry.trail.states(), entry.score});
  return paths;
}

/// An average over no paths is reported as the log-weight, minus infinity.
inline Figure if_possible(Scaled<> weight, double average) {
  return weight.exponent == -infinity<double> ? weight.exponent : average;
}

}  // namespace detail

/// The one list of built-in semirings, which the tests and the command read.
inline constexpr auto built_in_semirings = boost::hana::make_tuple(
    BuiltIn{"sum_product", "the likelihood", detail::plain<SumProduct<>>, detail::report_weight},
    BuiltIn{"log_sum_exp", "the log-likelihood", detail::plain<LogSumExp<>>, detail::as_it_is},
    BuiltIn{"max_plus", "the log-probability of the best path", detail::plain<MaxPlus<>>,
            detail::as_it_is},
    BuiltIn{"k_best", "the k best paths",
            [](const TotalOptions& options) { return KBest<>{options.k}; }, detail::report_paths},
    BuiltIn{"entropy", "the entropy of the posterior over paths", detail::plain<Entropy<>>,
            [](Entropy<>::Value value) {
              return detail::if_possible(value.weight, max(value.entropy(), 0.0));
            }},
    BuiltIn{"expectation", "the expected number of switches between states",
            detail::plain<Expectation<>>, [](Expectation<>::Value value) {
              return detail::if_possible(value.weight, value.mean);
            }});

}  // namespace trellis
