#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <trellis/models/emission.hpp>
#include <trellis/models/families/support.hpp>
#include <vector>

namespace trellis {

struct IndependentParameters {
  std::vector<Emission> columns;  ///< Each reads one column.
};

/// Columns of any families, independent given the state.
class Independent : public detail::Parametrised<IndependentParameters> {
 public:
  static constexpr std::string_view name = "independent";

  explicit Independent(std::vector<Emission> columns);

  static Independent placeholder(std::size_t states, const Series& series,
                                 const FamilyChoice& choice);

  std::size_t states() const { return part(0).states(); }
  std::size_t columns() const { return parameters_.columns.size(); }
  const Alphabet* alphabet(std::size_t column) const { return part(column).alphabet(); }
  bool is_discrete(std::size_t column) const { return part(column).is_discrete(); }
  bool is_circular(std::size_t column) const { return part(column).is_circular(); }
  std::vector<std::string> warnings() const;
  std::optional<Fault> find_fault(const Series& series) const;

  double log_density(std::size_t state, std::span<const double> row) const {
    return detail::one_log_density(*this, state, row);
  }
  void fill(const DensityRequest& request) const;

  void sample(std::size_t state, Random& random, std::span<double> row) const {
    for (std::size_t c = 0; c < columns(); ++c) part(c).sample(state, random, row.subspan(c));
  }
  double expected_value(std::size_t state, std::span<const double> row, std::size_t column) const {
    return part(column).expected_value(state, row.subspan(column), 0);
  }
  double cdf(std::size_t state, std::span<const double> row, std::size_t column, Tail tail) const {
    return part(column).cdf(state, row.subspan(column), 0, tail);
  }

  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const;
  Independent fitted(const EmissionStatistics& statistics, UpdateRules& rules) const;
  Independent started(const Series& series, const Table<double>& weights, UpdateRules& rules) const;
  double smoothed_log_sum() const;
  std::size_t free_parameters(const UpdateRules& rules) const;

 private:
  const Emission& part(std::size_t column) const { return parameters_.columns[column]; }
};

}  // namespace trellis
