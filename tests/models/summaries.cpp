#include <cmath>
#include <trellis/models/model_file.hpp>
#include <trellis/models/summaries.hpp>

#include "support/catch.hpp"

namespace trellis::test {

TEST_CASE("a model's parameters are listed by state", "[summaries]") {
  using Names = std::vector<std::string>;
  const Hmm nile = load_model(TRELLIS_CASES "/real/nile/model.json");
  CHECK(chain_parameters(nile).names == Names{"initial", "to[before]", "to[after]"});
  CHECK(chain_parameters(nile).values == Table<double>{{1, 0.95, 0.05}, {0, 0, 1}});
  CHECK(emission_parameters(nile).names == Names{"mean", "sd"});
  CHECK(emission_parameters(nile).values == Table<double>{{1100, 150}, {850, 150}});

  const auto dice = emission_parameters(load_model(TRELLIS_CASES "/textbook/casino/model.json"));
  CHECK(dice.names.back() == "probabilities[6]");
  CHECK(dice.values(1, 5) == 0.5);
}

TEST_CASE("a summary skips missing values and never pairs two sequences", "[summaries]") {
  const SampleSummary summary = summarise({Series{1, 2, missing, 3, 4, 5}, {5, 1}}, 0, 0.5);
  CHECK(summary.count == 5);
  CHECK(summary.mean == 3);
  CHECK(summary.sd == std::sqrt(2.5));
  CHECK(summary.lower == 2);
  CHECK(summary.median == 3);
  CHECK(summary.upper == 4);
  CHECK(summary.autocorrelation == 0.2);
  CHECK(is_missing(summarise(Series{missing}, 0).mean));
}

}  // namespace trellis::test
