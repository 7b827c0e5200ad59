#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace trellis {

/// The source of all draws. A seed gives the same draws on every standard library, which the
/// distributions in <random> would not.
using Random = std::mt19937_64;

inline constexpr std::uint64_t default_seed = 1;

/// Strictly between 0 and 1.
double draw_uniform(Random& random);
double draw_normal(Random& random);
/// With scale 1.
double draw_gamma(Random& random, double shape);
double draw_poisson(Random& random, double rate);
double draw_binomial(Random& random, double trials, double probability);

/// An index, in proportion to weights that need not sum to 1. Never one of weight zero.
std::size_t draw_index(Random& random, std::span<const double> weights);

/// A concentration of zero gives a probability of zero.
std::vector<double> draw_dirichlet(Random& random, std::span<const double> concentrations);

}  // namespace trellis
