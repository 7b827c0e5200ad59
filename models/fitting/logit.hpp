#pragma once

#include <span>
#include <trellis/models/statistics.hpp>
#include <trellis/table.hpp>

namespace trellis::detail {

/// Fits the moves out of one state: their probabilities at `centre`, and their slopes (to by
/// covariate). `moves` is as in Statistics; the pseudocounts are moves made at the centre.
void fit_logit(std::span<double> probabilities, Table<double>& slopes,
               std::span<const double> centre, WeightedSample moves,
               std::span<const double> pseudocounts);

}  // namespace trellis::detail
