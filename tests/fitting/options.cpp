#include <algorithm>
#include <thread>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/selection.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/threads.hpp>

#include "support.hpp"

using namespace trellis;
using namespace trellis::test;

namespace {

const Hmm levels({0.5, 0.5}, {{0.95, 0.05}, {0.1, 0.9}}, Gaussian({0, 3}, {1, 0.5}));
const Hmm rough({0.5, 0.5}, {{0.6, 0.4}, {0.4, 0.6}}, Gaussian({1, 2}, {2, 2}));
const Simulation sample = simulated(levels, 400);
const Table<double>& data = sample.observations;

std::vector<double> scaled(const Table<double>& values, double unit) {
  std::vector<double> result;
  for (const double x : values.entries()) result.push_back(x * unit);
  return result;
}

}  // namespace

TEST_CASE("a fit says why it stopped", "[fit]") {
  CHECK(fit(rough, data).stopped == Stop::converged);
  const Fit short_of_it = fit(rough, data, {.max_updates = 2});
  CHECK(short_of_it.stopped == Stop::max_updates);
  CHECK_THAT(short_of_it.warnings.at(0), says("has not converged"));
  CHECK(short_of_it.log_likelihood == log_likelihood(short_of_it.model.batch(data))[0]);
  CHECK(fit(rough, data, exactly(200)).updates == 200);
  CHECK(format_model(fit(rough, data, exactly(0)).model) == format_model(rough));

  const FitOptions impatient{
      .progress = [caller = std::this_thread::get_id()](const Progress& now) {
        return now.updates < 2 && std::this_thread::get_id() == caller;
      }};
  const Fit stopped = fit(rough, data, impatient);
  CHECK(stopped.stopped == Stop::interrupted);
  CHECK(format_model(stopped.model) == format_model(short_of_it.model));
  CHECK(fit(Search{}, data, impatient).updates == 2);
}

TEST_CASE("an update that loses is undone and reported", "[fit]") {
  struct Wayward {
    double centre;
    static std::size_t states() { return 1; }
    double log_density(std::size_t /*state*/, double x) const { return -std::abs(x - centre); }
    Wayward fitted(const EmissionStatistics&, UpdateRules&) const { return {centre + 50}; }
  };
  const Fit result = fit(Hmm({1}, Table<double>(1, 1, 1), Wayward{0}), data);
  CHECK(result.stopped == Stop::decreased);
  CHECK(result.model.emission().as<Wayward>()->centre == 0);
  CHECK_THAT(result.warnings.at(0), says("more than rounding explains"));
}

TEST_CASE("the thread count never changes a fit", "[fit]") {
  const Sequences many(simulated(levels, 60'000).observations, std::vector<std::size_t>(1200, 50));
  const auto with_threads = [&](std::size_t count) {
    set_threads(count);
    return format_model(fit(Search{.restarts = 3}, many, exactly(3)).model);
  };
  const std::string alone = with_threads(1);
  CHECK(with_threads(0) == alone);
}

TEST_CASE("units never change a fit, even at the floor", "[fit]") {
  Table<double> stuck = data;
  std::ranges::fill(stuck.entries().first(GENERATE(0, 60)), 3.0);
  const double unit = GENERATE(1e-30, 1e30);
  const Search search{.states = 3, .restarts = 4};
  const Fit plain = fit(search, stuck, exactly(40));
  const Fit other = fit(search, scaled(stuck, unit), exactly(40));
  CHECK(other.collapsed == plain.collapsed);
  CHECK_THAT(other.log_likelihood + (400 * std::log(unit)), near(plain.log_likelihood, 1e-8));
}

TEST_CASE("an outlier or a distant state does not raise the floor", "[fit]") {
  const Hmm apart(levels.initial(), levels.transition(), Gaussian({0, 1e9}, {1, 0.5}));
  const Fit result = fit(Search{}, simulated(apart, 2000).observations);
  CHECK(result.collapsed.empty());
  check_near(parameter(result.model, "sd"), {1, 0.5}, 0.06);
}

TEST_CASE("states that switch often or differ greatly in spread are not held at the floor",
          "[fit]") {
  const auto truth =
      GENERATE(Hmm({0.5, 0.5}, {{0.2, 0.8}, {0.8, 0.2}}, Gaussian({0, 1e5}, {1, 1})),
               Hmm({0.5, 0.5}, {{0.85, 0.15}, {0.05, 0.95}}, Gaussian({0.5, 2000}, {0.01, 300})));
  const Table<double> series = simulated(truth, 400).observations;
  for (const Fit& result : {fit(truth, series), fit(Search{}, series)}) {
    CHECK(result.collapsed.empty());
    CHECK(result.log_likelihood >= fit(truth, series, exactly(0)).log_likelihood);
  }
}

TEST_CASE("a collapsed fit never beats a sound one", "[fit]") {
  Table<double> stuck = data;
  std::ranges::fill(stuck.entries().first(8), 6.0);
  const Hmm trapped({0.4, 0.3, 0.3}, Table<double>(3, 3, 1.0 / 3), Gaussian({0, 3, 6}, {1, 1, 1}));
  const Fit collapsed = fit(trapped, stuck);
  const Fit best = fit(Search{.states = 3, .restarts = 40}, stuck);
  REQUIRE(collapsed.collapsed.size() == 1);
  CHECK(best.collapsed.empty());
  CHECK(best.log_likelihood < collapsed.log_likelihood);
}

TEST_CASE("pseudocounts add to the counts, and zeros stay", "[fit]") {
  const Hmm start({0.5, 0.5}, {{0.5, 0.5}, {0, 1}}, Categorical({{0.5, 0.5, 0}, {0.2, 0.4, 0.4}}));
  const Fit result = fit(start, std::vector{0, 0, 1, 2},
                         {.prior = {.initial = 1,
                                    .transition = 0.5,
                                    .emission = 2,
                                    .sticky = 3,
                                    .initial_counts = {0, 4},
                                    .transition_counts = {{0, 1}, {9, 0}}},
                          .known_states = {0, 0, 0, 1}});
  check_near(result.model.initial(), {2.0 / 7, 5.0 / 7}, 1e-12);
  check_near(result.model.transition().entries(), {5.5 / 8, 2.5 / 8, 0, 1}, 1e-12);
  check_near(result.model.emission().as<Categorical>()->parameters().probabilities.entries(),
             {4.0 / 7, 3.0 / 7, 0, 2.0 / 7, 2.0 / 7, 3.0 / 7}, 1e-12);
  check_never_falls(result);
}

TEST_CASE("no combination of options lowers its objective", "[fit]") {
  FitOptions options = exactly(25);
  options.training = GENERATE(Training::baum_welch, Training::viterbi);
  options.topology = GENERATE(Topology::full, Topology::left_to_right, Topology::mixture);
  options.prior = GENERATE(Prior{}, Prior{.initial = 2, .transition = 1, .sticky = 30});
  const Fit result = fit(rough, {data, {150, 1, 249}}, options);
  check_never_falls(result);
  const Table<double>& moves = result.model.transition();
  if (options.topology == Topology::left_to_right) CHECK(moves(1, 0) == 0);
  if (options.topology == Topology::mixture) {
    check_near(moves.row(0), result.model.initial(), 0);
    check_near(moves.row(1), result.model.initial(), 0);
  }
}

TEST_CASE("a left-to-right search finds the change points", "[fit]") {
  Random random(2);
  std::vector<double> values;
  std::vector<State> truth;
  for (const auto& [state, steps] : {std::pair{0, 20}, {1, 100}, {2, 30}})
    truth.insert(truth.end(), steps, state);
  values.reserve(truth.size());
  for (const State state : truth) values.push_back((state == 1 ? 9 : 0) + draw_normal(random));
  const Fit result = fit(Search{.states = 3}, values, {.topology = Topology::left_to_right});
  CHECK(viterbi(result.model.chain(values)).states == truth);
}

TEST_CASE("Viterbi training ends at the estimate from its own best path", "[fit]") {
  const Fit result = fit(rough, data, {.training = Training::viterbi});
  const Path best = viterbi(result.model.chain(data));
  CHECK_THAT(result.history.back(), near(best.log_probability, 1e-12));
  check_json_near(as_json(fit_supervised(data, best.states, {.pseudocount = 0}).model),
                  as_json(result.model), 1e-12);
}

TEST_CASE("a few known states decide which state is which", "[fit]") {
  FitOptions options{.known_states = std::vector<std::optional<State>>(data.rows())};
  for (std::size_t t = 0; t < data.rows(); t += 20) options.known_states[t] = 1 - sample.states[t];
  check_near(parameter(fit(Search{.restarts = 2}, data, options).model, "mean"), {3, 0}, 0.15);
}

TEST_CASE("supervised estimation is smoothed and has an unknown symbol", "[fit]") {
  const Sequences words(std::vector{0, 1, 0, 0}, {3, 1});
  const std::vector<State> tags{0, 1, 0, 1};
  const Hmm model = fit_supervised(words, tags,
                                   {.family = {"categorical", {{{"the", "cat"}}}},
                                    .state_names = {"D", "N", "V"}})
                        .model;
  check_near(model.initial(), {1.1 / 2.3, 1.1 / 2.3, 0.1 / 2.3}, 1e-12);
  check_near(model.transition().row(0), {0.1 / 1.3, 1.1 / 1.3, 0.1 / 1.3}, 1e-12);
  const Table<double>& emits = model.emission().as<Categorical>()->parameters().probabilities;
  check_near(emits.row(0), {2.1 / 2.3, 0.1 / 2.3, 0.1 / 2.3}, 1e-12);
  CHECK(parse_model(format_model(model)).emission().alphabet()->unknown == 2);
}

TEST_CASE("transitions are recovered as a logit of covariates", "[fit]") {
  const Hmm truth(levels.initial(), {{0.8, 0.2}, {0.3, 0.7}}, levels.emission(), {},
                  {.centre = {0, 0}, .slopes = {{{0, 0}, {1.5, 0}}, {{0, 0}, {0.5, -1}}}});
  Table<double> observed = simulated(truth, 6000).observations;
  const Fit result = fit(truth, observed, {.prior = {.sticky = GENERATE(0.0, 5.0)}});
  check_never_falls(result);
  check_json_near(as_json(result.model)["transition_covariates"],
                  as_json(truth)["transition_covariates"], 0.12);
  check_near(result.model.transition().entries(), {0.8, 0.2, 0.3, 0.7}, 0.03);

  for (std::size_t t = 0; t < observed.rows(); ++t) observed(t, 1) = 1900 + (observed(t, 1) * 1e-3);
  const Fit found = fit(Search{.transition_covariates = 2, .restarts = 1}, observed);
  CHECK(found.log_likelihood > result.log_likelihood - 1e-3);
}

TEST_CASE("selection prefers the true number of states", "[select]") {
  const std::vector<std::size_t> counts{1, 2, 3};
  const Selection table = select_states(counts, {.restarts = 4}, data);
  REQUIRE(table.candidates.size() == 3);
  CHECK(table.best_by_bic == 1);
  CHECK(table.best_by_held_out > 0);
  const Candidate& two = table.candidates[1];
  CHECK(two.parameters == 7);
  CHECK_THAT(two.aic, near(14 - (2 * two.fit.log_likelihood), 1e-12));
  CHECK_THAT(two.bic, near((7 * std::log(400)) - (2 * two.fit.log_likelihood), 1e-12));

  const Fit early = fit(Search{.restarts = 4}, Series(data).some_rows(0, 320));
  CHECK(table.held_out_steps == 80);
  CHECK_THAT(*two.held_out_log_likelihood,
             near(log_likelihood(early.model.chain(data)) - early.log_likelihood, 1e-6));
  CHECK(free_parameters(levels, {.topology = Topology::mixture, .frozen = {"sd"}}) == 3);
  CHECK(free_parameters(levels, {.topology = Topology::left_to_right}) == 6);
}

TEST_CASE("bad options are refused with their cause", "[fit]") {
  CHECK_THROWS_WITH(fit(rough, data, {.tolerance = -1}), says("tolerance is -1"));
  CHECK_THROWS_WITH(fit(rough, data, {.prior = {.sticky = -1}}), says("pseudocount is -1"));
  CHECK_THROWS_WITH(fit(rough, data, {.frozen = {"rate"}}), says("emission, mean, sd"));
  CHECK_THROWS_WITH(fit(rough, data, {.known_states = {0}}), says("1 known states"));
  CHECK_THROWS_WITH(fit(rough, std::vector{1, 2}, {.known_states = {0, 2}}),
                    says("step 1: the known state is 2"));
  CHECK_THROWS_WITH(fit(Search{}, data, {.frozen = {"sd"}}), says("needs a starting model"));
  CHECK_THROWS_WITH(fit(Search{.states = 0}, data), says("0 states"));
  CHECK_THROWS_WITH(fit(Search{.restarts = 0}, data), says("restarts is 0"));
  CHECK_THROWS_WITH(fit(Search{.family = {"poisson"}}, data),
                    says("step 0:") && says("not a count"));
  CHECK_THROWS_WITH(fit(Search{.family = {"gamma"}}, Table<double>(5, 2, 1)), says("reads one"));
  CHECK_THROWS_WITH(fit(Search{}, std::vector{missing}), says("nothing to fit"));
}
