#pragma once

#include <cmath>
#include <cstddef>
#include <trellis/errors.hpp>
#include <trellis/semirings/n_best.hpp>
#include <utility>
#include <vector>

namespace trellis {

struct CredibleSet {
  std::vector<RankedPath> paths;  ///< Best first.
  double mass = 0;                ///< The sum of their posterior probabilities.
  bool capped = false;            ///< Whether the cap ended the list short of the wanted mass.
};

/// The fewest paths whose posterior probabilities add up to `mass`, but at most `cap` of them. An
/// impossible sequence has none. Throws InvalidInput for a mass outside 0 to 1.
template <Isa isa = fastest_isa, Chain C>
CredibleSet n_best_until(const C& chain, double mass, std::size_t cap = 1000) {
  if (std::isnan(mass) || mass < 0 || mass > 1) {
    throw InvalidInput("the posterior mass is {}; it must be between 0 and 1", mass);
  }
  PathFinder<const C&, isa> finder(chain);
  CredibleSet set;
  // A sum can round up to 1 with paths still to come.
  while (set.mass < mass || mass == 1) {
    auto path = finder.next();
    set.capped = path && set.paths.size() == cap;
    if (!path || set.capped) break;
    set.mass = min(set.mass + path->posterior_probability, 1.0);
    set.paths.push_back(std::move(*path));
  }
  return set;
}

}  // namespace trellis
