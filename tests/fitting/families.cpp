#include <algorithm>
#include <trellis/models/fitting/maximisation.hpp>
#include <trellis/models/forecast.hpp>

#include "support.hpp"

using namespace trellis;
using namespace trellis::test;

namespace {

Search search_for(const Hmm& model) {
  const nlohmann::json emission = as_json(model)["emission"];
  Search search{.family = {.name = emission["family"], .trials = 12}, .restarts = 4};
  const std::string structure = emission.value("structure", "full");
  if (structure == "diagonal") search.family.covariance = Covariance::diagonal;
  if (structure == "tied") search.family.covariance = Covariance::tied;
  for (const auto& part : emission.value("columns", nlohmann::json::array())) {
    search.family.parts.push_back(part["family"]);
  }
  return search;
}

/// Blanks a tenth of the modelled values.
Table<double> with_gaps(const Hmm& model, Table<double> data) {
  Random random(3);
  for (std::size_t step = 0; step < data.rows(); ++step) {
    for (double& x :
         data.row(step).first(model.emission().columns() - model.emission().covariates())) {
      if (draw_uniform(random) < 0.1) x = missing;
    }
  }
  return data;
}

double score(const Hmm& model, const Sequences& data) {
  return fit(model, data, exactly(0)).log_likelihood;
}

}  // namespace

TEST_CASE("every family recovers its parameters from data with gaps", "[fit][families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  CAPTURE(emission);
  const Hmm truth = parse_model(two_state_file(emission));
  const Table<double> data = with_gaps(truth, simulated(truth, 20'000).observations);
  const Fit result = fit(truth, data, {.tolerance = 1e-4});
  CHECK(result.stopped == Stop::converged);
  CHECK(result.warnings.empty());
  check_never_falls(result);
  check_json_near(as_json(result.model)["emission"], as_json(truth)["emission"], 0.08);
  check_near(result.model.transition().entries(), {0.95, 0.05, 0.1, 0.9}, 0.015);
}

TEST_CASE("every family finds the same optimum with no starting model", "[fit][families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  CAPTURE(emission);
  const Hmm truth = parse_model(two_state_file(emission));
  const Table<double> data = with_gaps(truth, simulated(truth, 600).observations);
  const Fit found = fit(search_for(truth), data);
  CHECK(found.log_likelihood > fit(truth, data).log_likelihood - 0.01);
  CHECK(found.collapsed.empty());
}

TEST_CASE("with any one key frozen, the other parameters reach a maximum", "[fit][families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  const Hmm truth = parse_model(two_state_file(emission));
  const Table<double> data = with_gaps(truth, simulated(truth, 300).observations);
  const nlohmann::json before = as_json(truth).flatten();
  std::vector<std::string> keys = fitted_keys(truth.emission());
  keys.emplace_back("transition");
  for (const std::string& key : keys) {
    const Fit result = fit(truth, data, {.tolerance = 1e-11, .frozen = {key}});
    check_never_falls(result);
    const nlohmann::json after = as_json(result.model).flatten();
    for (const auto& leaf : after.items()) {
      CAPTURE(emission, key, leaf.key());
      const auto under = [&](const std::string& name) {
        return leaf.key().find("/" + name + "/") != std::string::npos;
      };
      if (under(key)) CHECK(leaf.value() == before[leaf.key()]);
      // These are tied to other entries, and cannot move alone.
      const bool constrained = under("probabilities") || under("weights") || under("covariance");
      if (under(key) || constrained || !under("emission") || std::ranges::none_of(keys, under)) {
        continue;
      }
      for (const double factor : {0.999, 1.001}) {
        nlohmann::json nudged = after;
        nudged[leaf.key()] = leaf.value().get<double>() * factor;
        CHECK(score(parse_model(nudged.unflatten().dump()), data) < result.log_likelihood + 1e-8);
      }
    }
  }
}

TEST_CASE("constant data never gives NaN in any family", "[fit][families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  CAPTURE(emission);
  const Hmm truth = parse_model(two_state_file(emission));
  const Table<double> one = simulated(truth, 1).observations;
  const std::size_t steps = GENERATE(1, 40);
  const Series constant(one.row(0).data(), steps, one.columns(), 0);
  const bool can_collapse =
      !truth.emission().is_discrete() && truth.emission().name() != "exponential";
  for (const Fit& result : {fit(truth, constant), fit(search_for(truth), constant)}) {
    CHECK(std::isfinite(result.log_likelihood));
    CHECK(result.stopped == Stop::converged);
    if (can_collapse) CHECK_FALSE(result.collapsed.empty());
  }
}

TEST_CASE("statistics of separate sequences merge into those of all", "[fit][families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  CAPTURE(emission);
  const Hmm model = parse_model(two_state_file(emission));
  const Series data = with_gaps(model, simulated(model, 700).observations);
  Statistics merged = TrainingData(model, data.some_rows(0, 300)).statistics(model);
  merged.merge(TrainingData(model, data.some_rows(300, 400)).statistics(model));
  UpdateRules rules = update_rules({}, typical_changes(data));
  check_json_near(as_json(updated(model, merged, {}, rules)),
                  as_json(fit(model, {data, {300, 400}}, exactly(1)).model), 1e-9);
}

TEST_CASE("residuals of the true model are standard normal", "[residuals][families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  CAPTURE(emission);
  const Hmm model = parse_model(two_state_file(emission));
  const Table<double> data = simulated(model, 5000).observations;
  if (model.emission().name() == "categorical") {
    CHECK_THROWS_WITH(pseudo_residuals(model, data), says("symbols, which have no order"));
    return;
  }
  const Table<double> residuals = pseudo_residuals(model, data, {CountResiduals::randomised});
  for (std::size_t column = 0; column < residuals.columns(); ++column) {
    if (model.emission().alphabet(column) != nullptr) continue;
    std::vector<double> sorted(residuals.rows());
    for (std::size_t t = 0; t < residuals.rows(); ++t) sorted[t] = residuals(t, column);
    std::ranges::sort(sorted);
    const auto count = static_cast<double>(sorted.size());
    double distance = 0;
    for (std::size_t rank = 0; rank < sorted.size(); ++rank) {
      const double normal = std::erfc(-sorted[rank] / std::sqrt(2)) / 2;
      distance = std::max(distance, std::abs(normal - (static_cast<double>(rank) / count)));
    }
    CHECK(distance < 1.95 / std::sqrt(count));  // Kolmogorov's test at a level of 0.001.
  }
}

TEST_CASE("forecast intervals hold their share of simulated futures", "[forecast][families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  CAPTURE(emission);
  const Hmm model = parse_model(two_state_file(emission));
  if (model.emission().alphabet() != nullptr) return;
  const Table<double> covariates(model.emission().covariates() > 0 ? 1 : 0, 2, 0.5);
  const Forecast next = forecast(model, simulated(model, 20).observations, 1, {0.8, covariates})[0];
  const ColumnForecast& first = next.columns[0];

  const Hmm from_now(next.state_probabilities, model.transition(), model.emission());
  Random random(5);
  constexpr int draws = 10'000;
  double closed = 0;
  double open = 0;
  for (int draw = 0; draw < draws; ++draw) {
    const double x = simulate(from_now, 1, random, covariates).observations(0, 0);
    const bool wraps = first.lower > first.upper;
    if (wraps ? x >= first.lower || x <= first.upper : x >= first.lower && x <= first.upper) {
      ++closed;
      if (x != first.lower && x != first.upper) ++open;
    }
  }
  CHECK(closed / draws > 0.785);
  CHECK(open / draws < 0.815);
}
