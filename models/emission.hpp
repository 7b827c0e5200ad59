#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <trellis/models/any_family.hpp>
#include <trellis/models/family.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// Any family, as an immutable value that is cheap to copy. It reads the first `columns()` columns
/// of a row or series. A member that the family does not support throws InvalidInput.
class Emission {
 public:
  template <class F>
    requires(!std::same_as<F, Emission>) && Family<F>
  Emission(F family) : family_(std::make_shared<detail::HeldFamily<F>>(std::move(family))) {}

  /// The family itself, or null if it is of another type.
  template <Family F>
  const F* as() const {
    const auto* held = dynamic_cast<const detail::HeldFamily<F>*>(family_.get());
    return held == nullptr ? nullptr : &held->family();
  }

  /// As in the model file; "custom" for a family without one.
  std::string_view name() const { return family_->name(); }
  std::size_t states() const { return family_->states(); }
  std::size_t columns() const { return family_->columns(); }
  /// How many of the last columns are given rather than modelled.
  std::size_t covariates() const { return family_->covariates(); }
  /// How many come before those.
  std::size_t modelled_columns() const { return columns() - covariates(); }
  /// Null unless the column holds symbols.
  const Alphabet* alphabet(std::size_t column = 0) const { return family_->alphabet(column); }
  /// Whether the column holds counts or symbols.
  bool is_discrete(std::size_t column = 0) const { return family_->is_discrete(column); }
  /// Whether the column holds angles, in radians.
  bool is_circular(std::size_t column = 0) const { return family_->is_circular(column); }
  /// What the constructor had to repair.
  std::vector<std::string> warnings() const { return family_->warnings(); }

  /// An illegal observation, if there is one. The other members expect that there is none.
  std::optional<Fault> find_fault(const Series& series) const {
    return family_->find_fault(series);
  }

  void fill(const DensityRequest& request) const { family_->fill(request); }
  /// The same with the densities themselves, if the family has them at hand; else returns false.
  bool fill_weights(const DensityRequest& request) const { return family_->fill_weights(request); }
  double log_density(std::size_t state, std::span<const double> row) const {
    return detail::one_log_density(*this, state, row);
  }

  /// Overwrites the modelled columns of `row`, given its covariates.
  void sample(std::size_t state, Random& random, std::span<double> row) const {
    family_->sample(state, random, row);
  }
  /// Of one column, given the covariates in `row`. NaN if there is none.
  double expected_value(std::size_t state, std::span<const double> row, std::size_t column) const {
    return family_->expected_value(state, row, column);
  }
  /// The probability that the column is at most `row[column]`, or with Tail::upper above it.
  double cdf(std::size_t state, std::span<const double> row, std::size_t column,
             Tail tail = Tail::lower) const {
    return family_->cdf(state, row, column, tail);
  }

  /// `weights` is step by state.
  EmissionStatistics statistics(const Series& series, const Table<double>& weights) const {
    return family_->statistics(series, weights);
  }
  Emission fitted(const EmissionStatistics& statistics, UpdateRules& rules) const {
    return Emission(family_->fitted(statistics, rules));
  }
  /// An estimate from weights alone, for an emission whose parameters are only placeholders.
  Emission started(const Series& series, const Table<double>& weights, UpdateRules& rules) const {
    return Emission(family_->started(series, weights, rules));
  }
  /// The sum of the logs of the probabilities that a pseudocount is added to.
  double smoothed_log_sum() const { return family_->smoothed_log_sum(); }
  std::size_t free_parameters(const UpdateRules& rules = {}) const {
    return family_->free_parameters(rules);
  }

 private:
  explicit Emission(detail::AnyFamily::Pointer family) : family_(std::move(family)) {}

  detail::AnyFamily::Pointer family_;
};

}  // namespace trellis
