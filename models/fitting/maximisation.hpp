#pragma once

#include <trellis/models/fit.hpp>
#include <trellis/models/fitting/expectation.hpp>

namespace trellis {

/// The rules that the options set for an emission. `scales` is `typical_changes` of the data.
UpdateRules update_rules(const FitOptions& options, std::vector<double> scales);

/// The M-step. A state or row with no counts keeps its values, and zeros stay zero.
Hmm updated(const Hmm& model, const Statistics& statistics, const FitOptions& options,
            UpdateRules& rules);

/// The sum of each pseudocount times the log of its probability.
double log_prior(const Hmm& model, const Prior& prior);

/// The nearest model that has a topology. A mixture's weights are the mean row of transitions.
Hmm with_topology(const Hmm& model, Topology topology);

/// Throws InvalidInput if the options are illegal or do not suit the model.
void check_options(const FitOptions& options, const Hmm& model);

}  // namespace trellis
