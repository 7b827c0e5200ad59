#pragma once

#include <trellis/semirings/kit/check.hpp>

#include "support/catch.hpp"

namespace trellis::test {

inline void require_passed(const kit::Report& report) {
  INFO(report.text());
  CHECK(report.passed());
}

/// Runs the kit with moderate log-weights, and with ones whose exponentials no number holds.
template <Semiring S>
void check_conformance(const S& semiring) {
  require_passed(kit::check(semiring));
  require_passed(kit::check(semiring, {.seed = 2, .spread = 2000}));
}

/// Arbitrary log-weights that depend on the whole site, with some forbidden.
struct Scrambled {
  std::size_t salt;

  double operator()(Site site) const {
    const std::size_t mixed = (salt + (site.step * 7) + (site.from * 11) + (site.to * 5) +
                               static_cast<std::size_t>(site.factor)) %
                              23;
    return mixed == 0 ? -infinity<double> : static_cast<double>(mixed) / 8;
  }
};

}  // namespace trellis::test
