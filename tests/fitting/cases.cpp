#include <algorithm>
#include <trellis/models/data_file.hpp>
#include <trellis/semirings/queries.hpp>

#include "support.hpp"

using namespace trellis;
using namespace trellis::test;

namespace {

struct Case {
  std::filesystem::path folder;
  Hmm model = load_model(folder / "model.json");
  DataFile data = load_data(folder / "data.csv", model);

  explicit Case(const std::string& name) : folder(std::filesystem::path(TRELLIS_CASES) / name) {}

  Fit fitted(const FitOptions& options) const { return fit(model, data.sequences(), options); }
};

}  // namespace

TEST_CASE("the reference fits are reproduced update for update", "[fit]") {
  const Case known(GENERATE("textbook/casino", "textbook/emitters-easy", "textbook/emitters-hard",
                            "textbook/emitters-logistic", "real/nile", "hard/fit-huge-offset",
                            "hard/length-one", "hard/missing-values"));
  CAPTURE(known.folder);
  const nlohmann::json wanted = read_json(known.folder / "expected.json")["fit"];
  const Fit result = known.fitted(exactly(wanted["iterations"]));
  CHECK(result.updates == wanted["iterations"].get<std::size_t>());
  CHECK(result.stopped == Stop::max_updates);
  CHECK_THAT(result.log_likelihood, near(wanted["log_likelihood"], 1e-7));
  CHECK_THAT(result.history.back(), near(result.log_likelihood, 1e-12));
  CHECK(result.warnings.empty());
  check_never_falls(result);
  if (wanted.contains("model")) check_json_near(as_json(result.model), wanted["model"], 1e-6);
}

TEST_CASE("the hard emitters converge in 6 updates and leave one error", "[fit]") {
  const Case known("textbook/emitters-hard");
  const Fit result = known.fitted({.tolerance = 1e-5});
  CHECK(result.updates == 6);
  CHECK(result.stopped == Stop::converged);
  CHECK_THAT(result.log_likelihood, near(-40.400787, 2e-8));
  check_near(parameter(result.model, "mean"), {2.027118, 2.962835, 4.044831}, 3e-7);

  std::vector<State> truth;
  for (const auto& [state, steps] : {std::pair{0, 40}, {1, 50}, {2, 60}, {1, 50}, {0, 30}}) {
    truth.insert(truth.end(), steps, state);
  }
  std::vector<State> decoded = viterbi(result.model.chain(known.data.series())).states;
  CHECK(decoded[90] != truth[90]);
  decoded[90] = truth[90];
  CHECK(decoded == truth);
}

TEST_CASE("default starts reach the reference fits", "[fit]") {
  const Case known(GENERATE("real/nile", "textbook/casino", "textbook/emitters-hard"));
  CAPTURE(known.folder);
  const Search search{.states = known.model.states(),
                      .family = {.name = std::string(known.model.emission().name())}};
  const Fit result = fit(search, known.data.sequences());
  const double wanted = read_json(known.folder / "expected.json")["fit"]["log_likelihood"];
  CHECK(result.log_likelihood >= wanted - 0.01);
  CHECK(result.collapsed.empty());
  CHECK(result.starts == search.restarts);
  CHECK(result.starts_at_best > 1);
}

TEST_CASE("collinear columns are held at the floor and called singular", "[fit]") {
  const Fit result = Case("hard/fit-collinear").fitted(GENERATE(exactly(30), FitOptions{}));
  CHECK(result.collapsed == std::vector<std::size_t>{0, 1});
  REQUIRE(result.warnings.size() == 2);
  CHECK_THAT(result.warnings[1], says("\"B\" collapsed: its covariance became singular"));
  CHECK(std::isfinite(result.log_likelihood));
  CHECK_NOTHROW(parse_model(format_model(result.model)));  // It checks positive definiteness.
}

TEST_CASE("a variance that shrinks to zero is held at the floor and reported", "[fit]") {
  const Fit result = Case("hard/fit-variance-collapse").fitted(exactly(30));
  CHECK(result.collapsed == std::vector<std::size_t>{1});
  CHECK_THAT(result.warnings.at(0), says("\"B\" collapsed"));
  CHECK(parameter(result.model, "sd")[1] > 0);
  check_never_falls(result);
}

TEST_CASE("a starved state keeps its values", "[fit]") {
  const Fit result = Case("hard/fit-starved-state").fitted(exactly(30));
  check_never_falls(result);
  CHECK(result.model.warnings().empty());  // Every row sums to 1.
  CHECK(parameter(result.model, "mean")[2] == 500);
  CHECK(std::ranges::min(parameter(result.model, "sd")) > 0);
  check_near(result.model.transition().row(2), {0.3, 0.3, 0.4}, 0);
  CHECK_THAT(result.warnings.at(0), says("\"C\" is never visited"));
}

TEST_CASE("an offset of 1e9 does not change a fit", "[fit]") {
  const Case known("hard/fit-huge-offset");
  nlohmann::json start = as_json(known.model);
  for (auto& mean : start["emission"]["mean"]) mean = mean.get<double>() - 1e9;
  std::vector<double> values;
  values.reserve(known.data.series().rows());
  for (std::size_t t = 0; t < known.data.series().rows(); ++t) {
    values.push_back(known.data.series()(t) - 1e9);
  }
  const std::vector<double> sd = parameter(known.fitted(exactly(10)).model, "sd");
  check_near(sd, parameter(fit(parse_model(start.dump()), values, exactly(10)).model, "sd"), 1e-7);
  check_near(sd, {0.96, 0.63}, 0.01);
}

TEST_CASE("one-step sequences and missing steps count where they should", "[fit]") {
  const Case known(GENERATE("hard/length-one", "hard/missing-values"));
  const Series& x = known.data.series();
  double starts = 0;
  double weight = 0;
  double sum = 0;
  std::array<double, 2> moves{};
  const Batch batch = known.model.batch(known.data.sequences());
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const Table<double> smoothed = posterior(batch[index]);
    starts += smoothed(0, 0);
    for (const Table<double>& pairs : pair_posteriors(batch[index])) {
      moves = {moves[0] + pairs(0, 0), moves[1] + pairs(0, 1)};
    }
    for (std::size_t t = 0; t < smoothed.rows(); ++t) {
      const double value = x(batch.sequences()[index].first + t);
      if (is_missing(value)) continue;
      weight += smoothed(t, 0);
      sum += smoothed(t, 0) * value;
    }
  }
  const Hmm next = known.fitted(exactly(1)).model;
  CHECK_THAT(next.initial()[0], near(starts / static_cast<double>(batch.size()), 1e-12));
  CHECK_THAT(next.transition()(0, 0), near(moves[0] / (moves[0] + moves[1]), 1e-12));
  CHECK_THAT(parameter(next, "mean")[0], near(sum / weight, 1e-12));
}

TEST_CASE("an impossible training sequence is named with its step", "[fit]") {
  const Case known("hard/impossible-sequences");
  const nlohmann::json wanted = read_json(known.folder / "expected.json")["sequences"];
  const auto first = std::find_if(wanted.begin(), wanted.end(),
                                  [](const auto& each) { return each.contains("impossible_at"); });
  const Training training = GENERATE(Training::baum_welch, Training::viterbi);
  CHECK_THROWS_WITH(known.fitted({.training = training}),
                    says(fmt::format("sequence {} is impossible", first - wanted.begin())) &&
                        says("past step " + (*first)["impossible_at"].dump()));
}
