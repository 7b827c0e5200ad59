#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <trellis/semirings/catalogue.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace trellis::test {

inline double switches_in(const Path& path) {
  double count = 0;
  for (std::size_t step = 1; step < path.states.size(); ++step) {
    if (path.states[step] != path.states[step - 1]) ++count;
  }
  return count;
}

/// Holds a model's totals to its paths, listed from its definition and with no two scores tied.
template <class Input>
void check_named_totals(const Input& chain, const Oracle& oracle) {
  REQUIRE(!oracle.paths.empty());
  const auto check = [&](const char* name, double wanted) {
    CAPTURE(name);
    CHECK_THAT(std::get<double>(named_total(name, chain)),
               Catch::Matchers::WithinRel(wanted, 1e-11) ||
                   Catch::Matchers::WithinAbs(wanted, wanted == 0 ? 1e-12 : 0));
  };
  const double best = oracle.paths.front().log_probability;
  const double switches = oracle.mean(switches_in);
  check("sum_product", std::exp(oracle.log_likelihood));
  check("log_sum_exp", oracle.log_likelihood);
  check("max_plus", best);
  check("min_plus", -best);
  check("max_times", std::exp(best));
  check("entropy", oracle.entropy());
  check("expectation", switches);
  check("second_order",
        oracle.mean([&](const Path& path) { return std::pow(switches_in(path) - switches, 2); }));
  CHECK(std::get<bool>(named_total("boolean", chain)));
  CHECK(std::get<std::string>(named_total("counting", chain)) ==
        std::to_string(oracle.paths.size()));

  const auto top = std::get<std::vector<Path>>(named_total("k_best", chain, {.k = 7}));
  REQUIRE(top.size() == std::min<std::size_t>(7, oracle.paths.size()));
  for (std::size_t rank = 0; rank < top.size(); ++rank) {
    CHECK(top[rank].states == oracle.paths[rank].states);
    CHECK_THAT(top[rank].log_probability,
               Catch::Matchers::WithinAbs(oracle.paths[rank].log_probability, 1e-11));
  }
}

}  // namespace trellis::test
