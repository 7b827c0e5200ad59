#pragma once

#include <trellis/models/fit.hpp>

#include "support/models.hpp"

namespace trellis::test {

inline void check_never_falls(const Fit& fit) {
  REQUIRE(fit.history.size() == fit.updates + 1);
  double worst = 0;
  for (std::size_t update = 1; update < fit.history.size(); ++update) {
    const double change = fit.history[update] - fit.history[update - 1];
    worst = std::min(worst, change / (1 + std::abs(fit.history[update])));
  }
  CHECK(worst > -1e-10);
  CHECK(std::isfinite(fit.history.back()));
  CHECK(fit.stopped != Stop::decreased);
}

/// One parameter of the emission, with a number for each state.
inline std::vector<double> parameter(const Hmm& model, const std::string& key) {
  return as_json(model)["emission"][key];
}

inline FitOptions exactly(std::size_t updates) { return {.max_updates = updates, .tolerance = 0}; }

}  // namespace trellis::test
