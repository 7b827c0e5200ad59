#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <trellis/models/densities.hpp>
#include <trellis/models/family.hpp>
#include <trellis/models/series.hpp>

// The checks of observations that families share.
namespace trellis::detail {

/// The fault "<value> <cause>" at a place in a series.
Fault fault_at(const Series& series, std::size_t row, std::size_t column, std::string_view cause);

/// Whether the first column holds nothing but gaps and whole numbers from 0 to `most`.
bool all_counts(const Series& series, double most);

/// What the check of a continuous family needs of it.
struct ContinuousFamily {
  std::size_t states;
  std::size_t first_covariate;
  std::function<void(const DensityRequest&)> fill;
};

/// A value that is infinite, a covariate that is missing, or a value so far from every state that
/// rounding, and not the model, would choose between two of them.
std::optional<Fault> find_unusable(const Series& series, const ContinuousFamily& family);

inline std::optional<Fault> find_unusable_covariate(const Series& covariates) {
  return find_unusable(covariates, {.states = 0, .first_covariate = 0, .fill = {}});
}

}  // namespace trellis::detail
