#pragma once

#include <cstddef>
#include <string>
#include <trellis/models/hmm.hpp>
#include <vector>

namespace trellis {

/// A model's numbers, with a row for each state.
struct StateParameters {
  std::vector<std::string> names;  ///< Such as "sd", "to[rainy]" or "probabilities[6]".
  Table<double> values;
};

/// The initial probability, the transitions out, and their slopes on any covariates.
StateParameters chain_parameters(const Hmm& model);

/// Of a model with durations: their mean within the bounds, and a negative binomial's size.
StateParameters duration_parameters(const Hmm& model);

/// Those of a built-in family that differ by state, under the model file's keys.
StateParameters emission_parameters(const Hmm& model);

/// Of the numbers that are not missing. Whatever needs more of them than there are is NaN.
struct SampleSummary {
  std::size_t count = 0;
  double mean = missing;
  double sd = missing;
  double lower = missing;  ///< The central interval that holds `level` of them.
  double median = missing;
  double upper = missing;
  double autocorrelation = missing;  ///< Between neighbours in one sequence.
};

/// Summarises one column of draws or residuals.
SampleSummary summarise(const Sequences& sample, std::size_t column, double level = 0.95);

}  // namespace trellis
