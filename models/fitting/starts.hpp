#pragma once

#include <cstddef>
#include <trellis/models/fit.hpp>
#include <vector>

namespace trellis::detail {

/// A model of the shape that a search asks for, checked against the data. Every allowed move is
/// equally likely, and every state has the emission that fits the data as a whole.
Hmm undecided_model(const Search& search, const Sequences& data, const FitOptions& options);

/// The starting model with this number, which depends on nothing but the arguments.
Hmm starting_model(const Hmm& undecided, const Sequences& data, const FitOptions& options,
                   UpdateRules rules, std::uint64_t seed, std::size_t start);

/// The search, once its model has a shape.
Fit fit_from_starts(const Hmm& undecided, const Search& search, const Sequences& data,
                    const FitOptions& options);

/// One for each state that is held at the floor.
std::vector<std::string> collapse_warnings(const Hmm& model, std::span<const std::size_t> states);

double total_log_likelihood(const Hmm& model, const Sequences& data);

}  // namespace trellis::detail
