#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <trellis/models/data_checks.hpp>
#include <trellis/models/survey.hpp>
#include <vector>

namespace trellis::detail {
namespace {

template <class Test>
std::size_t first_row(const Series& series, std::size_t column, Test test) {
  std::size_t row = 0;
  while (row < series.rows() && !test(series(row, column))) ++row;
  return row;
}

/// The log-density in each state of a row of the data, with `x` in one of its columns.
std::vector<double> densities_with(const Series& series, std::size_t index, std::size_t column,
                                   double x, const ContinuousFamily& family) {
  Table<double> row(1, series.columns());
  std::ranges::copy(series.row(index), row.entries().begin());
  row(0, column) = x;
  const std::size_t step = 0;
  std::vector<double> found(family.states);
  family.fill({row, {&step, 1}, 0, family.states, {found.data(), family.states, 1}});
  return found;
}

/// Whether states that differ have log-densities at `x` that are both huge and about equal.
bool rounding_decides(const Series& series, std::size_t row, std::size_t column, double x,
                      const ContinuousFamily& family) {
  constexpr double huge = 0x1p44;    // Beyond it, doubles are 0.004 or more apart.
  constexpr double negligible = 40;  // A state so far behind another has no weight beside it.
  const std::vector<double> at = densities_with(series, row, column, x, family);
  if (std::ranges::max(at) > -huge) return false;
  const std::array near{densities_with(series, row, column, 0.25, family),
                        densities_with(series, row, column, 0.75, family)};
  std::vector<std::size_t> order(family.states);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t state) { return at[state]; });
  return std::ranges::adjacent_find(order, [&](std::size_t a, std::size_t b) {
           const double rounding = -4 * std::numeric_limits<double>::epsilon() * at[b];
           return at[b] - at[a] < negligible + rounding &&
                  (near[0][a] != near[0][b] || near[1][a] != near[1][b]);
         }) != order.end();
}

}  // namespace

Fault fault_at(const Series& series, std::size_t row, std::size_t column, std::string_view cause) {
  return {row, column, fmt::format("{} {}", series(row, column), cause)};
}

bool all_counts(const Series& series, double most) {
  const Survey found = run<Isa::dispatched>(SurveyJob{series, true});
  return found.whole && found.low >= 0 && found.high <= std::min(most, 0x1p52);
}

std::optional<Fault> find_unusable(const Series& series, const ContinuousFamily& family) {
  std::vector<std::pair<std::size_t, double>> suspects;
  for (std::size_t column = 0; column < series.columns(); ++column) {
    const Survey found = run<Isa::dispatched>(SurveyJob{series.some_columns(column, 1), false});
    if (!found.is_finite()) {
      const std::size_t row = first_row(series, column, [](double x) { return std::isinf(x); });
      return fault_at(series, row, column, "is not a finite number");
    }
    if (column >= family.first_covariate) {
      const std::size_t row = first_row(series, column, is_missing);
      if (row == series.rows()) continue;
      return Fault{row, column, "a covariate is missing; every step needs them all"};
    }
    // Values that far out are fill values, of which the smallest in use is 99.
    if (found.low <= -99) suspects.emplace_back(column, found.low);
    if (found.high >= 99) suspects.emplace_back(column, found.high);
  }
  for (const auto& [column, extreme] : suspects) {
    // Trying it in the first row spares clean data the search for its own.
    if (!rounding_decides(series, 0, column, extreme, family)) continue;
    const std::size_t row =
        first_row(series, column, [value = extreme](double x) { return x == value; });
    if (!rounding_decides(series, row, column, extreme, family)) continue;
    return fault_at(series, row, column,
                    "is so far from every state that rounding would choose between them; if it "
                    "stands for no observation, give it as missing");
  }
  return std::nullopt;
}

}  // namespace trellis::detail
