#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <trellis/errors.hpp>
#include <trellis/models/parameters.hpp>
#include <unordered_set>

namespace trellis::detail {
namespace {

/// What a value should have been, or nothing if it is legal.
std::string_view wanted(double value, Domain domain) {
  if (!std::isfinite(value)) return "a finite number";
  switch (domain) {
    case Domain::positive:  // The reciprocal of a subnormal number overflows.
      return value >= std::numeric_limits<double>::min() ? "" : "positive";
    case Domain::non_negative:
      return value >= 0 ? "" : "0 or more";
    case Domain::probability:
      return value >= 0 && value <= 1 ? "" : "from 0 to 1";
    default:
      return "";
  }
}

void check_rows(std::string_view key, std::span<const double> values, std::size_t rows,
                std::size_t states, Domain domain) {
  check_state_count(states);
  if (rows != states) {
    throw InvalidInput("{} has {} entries; it needs one for each of the {} states", key, rows,
                       states);
  }
  if (values.empty()) throw InvalidInput("the rows of {} are empty", key);
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (const auto rule = wanted(values[index], domain); !rule.empty()) {
      throw InvalidInput("{} of state {} is {}; it must be {}", key, index / (values.size() / rows),
                         values[index], rule);
    }
  }
}

}  // namespace

void check_parameter(std::string_view key, std::span<const double> values, std::size_t states,
                     Domain domain) {
  check_rows(key, values, values.size(), states, domain);
}

void check_parameter(std::string_view key, const Table<double>& values, std::size_t states,
                     Domain domain) {
  check_rows(key, values.entries(), values.rows(), states, domain);
}

void check_state_count(std::size_t states) {
  if (states == 0 || states > max_states) {
    throw InvalidInput("there are {} states; a model needs from 1 to {}", states, max_states);
  }
}

void check_distinct(std::string_view kind, const std::vector<std::string>& names) {
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) {
      throw InvalidInput("the {} {} appears twice; each must be different", kind, in_quotes(name));
    }
  }
}

void check_probabilities(std::span<double> row, std::string_view place,
                         std::vector<std::string>& warnings) {
  double sum = 0;
  for (std::size_t index = 0; index < row.size(); ++index) {
    if (!wanted(row[index], Domain::non_negative).empty()) {
      throw InvalidInput("{} has {} at index {}; a probability must be from 0 to 1", place,
                         row[index], index);
    }
    sum += row[index];
  }
  if (std::abs(sum - 1) <= 1e-9) return;
  // In doubles, three times 0.33 is a hair more than 0.01 from 1.
  if (std::abs(sum - 1) > 0.01 + 1e-12) {
    throw InvalidInput("{} sums to {:.10g}; each row must sum to 1", place, sum);
  }
  for (double& probability : row) probability /= sum;
  warnings.push_back(fmt::format("{} sums to {:.10g}, so it was normalised", place, sum));
}

void set_proportional(std::span<double> row, std::span<const double> counts) {
  double total = 0;
  for (std::size_t index = 0; index < row.size(); ++index) {
    if (row[index] > 0) total += counts[index];
  }
  if (total == 0) return;
  for (std::size_t index = 0; index < row.size(); ++index) {
    if (row[index] > 0) row[index] = counts[index] / total;
  }
}

std::string in_quotes(std::string_view name) { return fmt::format("{:?}", name); }

std::vector<std::string> numbered(std::size_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (std::size_t index = 0; index < count; ++index) names.push_back(std::to_string(index));
  return names;
}

}  // namespace trellis::detail
