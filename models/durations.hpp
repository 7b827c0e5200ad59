#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

enum class DurationFamily : std::uint8_t { table, poisson, negative_binomial };

/// As in the model file, in the order of the enumerators.
inline constexpr std::array duration_family_names{"table", "poisson", "negative_binomial"};

inline std::string_view duration_family_name(DurationFamily family) {
  return duration_family_names.at(static_cast<std::size_t>(family));
}

/// The most that the number of states times the maximum duration may be.
inline constexpr std::size_t max_stages = 1'000'000;

/// How many steps each state lasts once it is entered. A Poisson or negative binomial duration is
/// `minimum` plus such a count, on condition that the sum is at most `maximum`.
struct Durations {
  DurationFamily family = DurationFamily::table;
  std::size_t minimum = 1;
  std::size_t maximum = 0;
  /// Of a table: state by duration, from `minimum` to `maximum`.
  Table<double> probabilities;
  /// Of the other two, for each state: the mean duration if there were no maximum.
  std::vector<double> mean;
  /// Of the negative binomial: a count of mean m has the variance m + m^2 / size. 1 is geometric.
  std::vector<double> size;
};

/// Calls visit(key, member) for the members that the family uses, besides the bounds.
template <class Own, class Visit>
  requires std::same_as<const Own, const Durations>
void for_each_duration_parameter(Own& durations, Visit visit) {
  if (durations.family == DurationFamily::table)
    return visit("probabilities", durations.probabilities);
  visit("mean", durations.mean);
  if (durations.family == DurationFamily::negative_binomial) visit("size", durations.size);
}

/// One state's durations as logarithms, which keep their digits far into the tail. Entry d is for
/// a duration of d, from 0 to one past the maximum.
struct DurationTable {
  std::vector<double> log_probability;
  std::vector<double> log_survival;  ///< Of lasting d steps or more.

  DurationTable(const Durations& durations, std::size_t state);

  double mean() const;
};

namespace detail {

/// Throws InvalidInput unless a model of so many states may have these bounds.
void check_duration_bounds(const Durations& durations, std::size_t states);

/// Checks the rest too. Rows of a table are treated as by `check_probabilities`.
void check_durations(Durations& durations, const std::vector<std::string>& state_names,
                     std::vector<std::string>& warnings);

}  // namespace detail
}  // namespace trellis
