#include <trellis/models/families.hpp>
#include <trellis/models/forecast.hpp>
#include <trellis/models/gibbs.hpp>
#include <trellis/models/selection.hpp>
#include <trellis/models/semi_markov.hpp>

#include "support.hpp"

namespace trellis::test {
namespace {

Hmm alternating(const Emission& emission, const Durations& durations) {
  return Hmm({0.5, 0.5}, {{0, 1}, {1, 0}}, emission).with_durations(durations);
}

/// Many short sequences, so that much of the evidence is censored.
Sequences short_sequences(const Hmm& model, std::size_t count, std::size_t steps) {
  std::vector<Table<double>> each;
  each.reserve(count);
  for (std::size_t seed = 0; seed < count; ++seed)
    each.push_back(simulated(model, steps, seed).observations);
  return each;
}

double score(const Hmm& model, const Sequences& data) {
  return fit(model, data, exactly(0)).log_likelihood;
}

TEST_CASE("EM on durations never falls, in every emission family", "[semi-markov]") {
  const Emission emission =
      parse_model(two_state_file(GENERATE(from_range(sample_emissions)))).emission();
  const Sequences data =
      short_sequences(alternating(emission, {DurationFamily::poisson, 2, 8, {}, {4, 7}}), 12, 25);
  const Durations start =
      GENERATE(Durations{DurationFamily::table, 2, 9, {2, 8, 0.125}},
               Durations{DurationFamily::poisson, 1, 6, {}, {2, 30}},
               Durations{DurationFamily::negative_binomial, 2, 12, {}, {3, 3}, {1, 1}});
  for (const Training training : {Training::baum_welch, Training::viterbi}) {
    const Fit found = fit(alternating(emission, start), data,
                          {.max_updates = 12, .tolerance = 0, .training = training});
    check_never_falls(found);
    CHECK(found.history.back() > found.history.front());
  }
}

TEST_CASE("EM finds the maximum despite censoring and truncation", "[semi-markov]") {
  const bool poisson = GENERATE(true, false);
  const Durations truth =
      poisson ? Durations{DurationFamily::poisson, 2, 9, {}, {5, 9}}
              : Durations{DurationFamily::negative_binomial, 2, 14, {}, {5, 9}, {2, 6}};
  const Gaussian emission({0, 2.5}, {1, 1});
  const Sequences data = short_sequences(alternating(emission, truth), 1500, 16);
  Durations start = truth;
  start.mean = {3, 4};
  const Fit found = fit(alternating(emission, start), data,
                        {.tolerance = 1e-9, .frozen = {"emission", "initial"}});
  check_never_falls(found);
  check_near(found.model.durations().mean, truth.mean, 0.04);
  CHECK(free_parameters(found.model, {.frozen = {"emission"}}) == (poisson ? 3 : 5));

  for (std::size_t index = 0; index < (poisson ? 2 : 4); ++index) {
    for (const double factor : {0.999, 1.001}) {
      Durations nudged = found.model.durations();
      (index < 2 ? nudged.mean : nudged.size)[index % 2] *= factor;
      CHECK(score(found.model.with_durations(nudged), data) < found.log_likelihood);
    }
  }
}

TEST_CASE("with known states, a table of durations is Kaplan and Meier's", "[semi-markov]") {
  // State 0 lasts 1, 2, 4, and 2 or more.
  const std::vector<State> states{0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0};
  const Hmm start =
      alternating(Gaussian({0, 1}, {1, 1}), {.maximum = 5, .probabilities = {2, 5, 0.2}});
  FitOptions options{.max_updates = 1,
                     .training = GENERATE(Training::baum_welch, Training::viterbi),
                     .frozen = {"emission"},
                     .known_states = {states.begin(), states.end()}};
  // The censored segment is not known to have outlasted 2, so it says nothing of that hazard.
  check_near(fit(start, states, options).model.durations().probabilities.entries(),
             {0.25, 0.375, 0, 0.375, 0, 1, 0, 0, 0, 0}, 1e-12);
  options.frozen = {"durations"};
  CHECK(fit(start, states, options).model.durations().probabilities ==
        start.durations().probabilities);
}

TEST_CASE("a search finds durations, and selection prefers the true states", "[semi-markov]") {
  const Hmm truth =
      alternating(Gaussian({0, 2}, {1, 1}), {DurationFamily::poisson, 1, 30, {}, {6, 14}});
  const Table<double> data = simulated(truth, 1500).observations;
  const Search search{.restarts = 3,
                      .durations = Durations{.family = DurationFamily::poisson, .maximum = 30}};
  const Fit found = fit(search, data);
  std::vector<double> means = found.model.durations().mean;
  std::ranges::sort(means);
  check_near(means, {6, 14}, 0.1);
  CHECK(found.log_likelihood > score(truth, data));
  CHECK(found.log_likelihood > fit(Search{.restarts = 3}, data).log_likelihood + 20);

  const Selection selection =
      select_states(std::vector<std::size_t>{1, 2, 3}, search, data, {.max_updates = 30});
  CHECK(selection.best_by_bic == 1);
  CHECK(selection.candidates[1].parameters == 1 + 4 + 2);
}

TEST_CASE("a left-to-right model ends in a state that never ends", "[semi-markov]") {
  const Hmm truth = Hmm({1, 0}, {{0, 1}, {0, 1}}, Gaussian({0, 3}, {1, 1}))
                        .with_durations({DurationFamily::poisson, 1, 12, {}, {5, 1}});
  const Search search{.restarts = 2,
                      .durations = Durations{.family = DurationFamily::poisson, .maximum = 12}};
  const Fit found =
      fit(search, short_sequences(truth, 200, 30), {.topology = Topology::left_to_right});
  CHECK(found.model.stages().absorbing(1));
  CHECK_THAT(found.model.durations().mean[0], near(5, 0.08));
  check_near(stationary_distribution(found.model), {0, 1}, 1e-12);
}

TEST_CASE("fitting refuses what makes no sense", "[semi-markov]") {
  const Hmm model =
      alternating(Gaussian({0, 1}, {1, 1}), {DurationFamily::poisson, 1, 5, {}, {2, 2}});
  const std::vector<double> data{0, 1, 2};
  CHECK_THROWS_WITH(fit(model, data, {.topology = Topology::mixture}), says("mixture topology"));
  CHECK_THROWS_WITH(fit(model, data, {.prior = {.sticky = 1}}), says("sticky prior"));
  CHECK_THROWS_WITH(gibbs_sample(model, data, {}), says("durations"));
  CHECK_THROWS_WITH(fit(Search{.durations = Durations{}}, data), says("run from 1 to 0"));
  CHECK_THROWS_WITH(fit(Search{.family = {"binomial"}}, data), says("number of trials"));
}

}  // namespace
}  // namespace trellis::test
