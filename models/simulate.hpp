#pragma once

#include <cstddef>
#include <trellis/models/hmm.hpp>
#include <trellis/models/random.hpp>
#include <vector>

namespace trellis {

struct Simulation {
  std::vector<State> states;
  Table<double> observations;  ///< Step by column, covariates included: data for the model.
};

/// Draws one sequence. A model with covariates needs a row of them for each step: the emission's
/// and then the transitions'.
Simulation simulate(const Hmm& model, std::size_t steps, Random& random,
                    const Series& covariates = {});

namespace detail {

/// Rows of data for `model` that hold only the covariates. Checks their shape and values.
Table<double> unobserved_rows(const Hmm& model, std::size_t steps, const Series& covariates);

}  // namespace detail
}  // namespace trellis
