#include <trellis/models/constraints_in_states.hpp>
#include <trellis/models/families.hpp>
#include <trellis/models/forecast.hpp>
#include <trellis/models/semi_markov.hpp>
#include <trellis/semirings/compare.hpp>
#include <trellis/semirings/fixed_lag.hpp>
#include <trellis/semirings/online_viterbi.hpp>

#include "support/listed_paths.hpp"
#include "support/models.hpp"

namespace trellis::test {
namespace {

const Table<double> switches{{0, 0.7, 0.3}, {0.4, 0, 0.6}, {0.9, 0.1, 0}};
const Gaussian three_levels({0, 1, 2.5}, {1, 0.8, 1.3});
const std::vector<double> short_data{0.3, -0.4, 1.2, 2.9, 1.7, 0.1, 0.8};

const std::vector<Durations> sample_durations{
    {.maximum = 3, .probabilities = {{0.2, 0.5, 0.3}, {0.6, 0, 0.4}, {0.3, 0.7, 0}}},
    {.family = DurationFamily::poisson, .minimum = 2, .maximum = 4, .mean = {2.5, 6, 2}},
    {DurationFamily::negative_binomial, 1, 9, {}, {2, 3.5, 5}, {0.5, 3, 1}}};

Hmm three_states(const Durations& durations, const Table<double>& transition = switches) {
  return Hmm({0.5, 0.2, 0.3}, transition, three_levels).with_durations(durations);
}

/// By the textbook formulas: the probability of a duration from `least` to `most`.
double chance_of(const Durations& durations, std::size_t state, std::size_t least,
                 std::size_t most) {
  double wanted = 0;
  double all = 0;
  for (std::size_t duration = durations.minimum; duration <= durations.maximum; ++duration) {
    const std::size_t count = duration - durations.minimum;
    const auto n = static_cast<double>(count);
    double weight = 0;
    if (durations.family == DurationFamily::table) {
      weight = durations.probabilities(state, count);
    } else {
      const double mean = durations.mean[state] - static_cast<double>(durations.minimum);
      weight = std::pow(mean, n) / std::tgamma(n + 1);
      if (!durations.size.empty())
        weight *=
            std::tgamma(n + durations.size[state]) / std::pow(mean + durations.size[state], n);
    }
    all += weight;
    if (duration >= least && duration <= most) wanted += weight;
  }
  return wanted / all;
}

/// Every sequence of states, scored by the definition of the model.
std::vector<Path> segmentations(const Hmm& model, const Series& data) {
  std::vector<Path> listed;
  kit::for_each_path(model.without_durations().chain(data), [&](std::span<const State> states) {
    double score = std::log(model.initial()[states[0]]);
    std::size_t lasted = 0;
    for (std::size_t step = 0; step < states.size(); ++step) {
      const State state = states[step];
      score += model.emission().log_density(state, data.row(step));
      ++lasted;
      if (step + 1 < states.size() && states[step + 1] != state) {
        score += std::log(chance_of(model.durations(), state, lasted, lasted) *
                          model.transition()(state, states[step + 1]));
        lasted = 0;
      }
    }
    if (model.transition()(states.back(), states.back()) == 0) {
      score += std::log(chance_of(model.durations(), states.back(), lasted, SIZE_MAX));
    }
    listed.push_back({{states.begin(), states.end()}, score});
  });
  return listed;
}

std::vector<double> shares_at(const Oracle& oracle, std::size_t step) {
  std::vector<double> shares(3);
  for (const RankedPath& path : oracle.paths)
    shares[path.states[step]] += path.posterior_probability;
  return shares;
}

std::vector<double> entries_of(const Table<double>& table) {
  return {table.entries().begin(), table.entries().end()};
}

TEST_CASE("a semi-Markov model agrees with listing every segmentation", "[semi-markov]") {
  const Table<double> ending{{0, 0.7, 0.3}, {0.4, 0, 0.6}, {0, 0, 1}};
  const Durations durations = GENERATE(from_range(sample_durations));
  const Hmm model = three_states(durations, GENERATE(true, false) ? switches : ending);
  const Series data = Series(short_data).some_rows(0, GENERATE(1, 2, 7));
  const std::vector<Path> listed = segmentations(model, data);
  const Oracle oracle(listed);
  const auto chain = semi_markov_chain(model, data);

  check_named_totals(chain, oracle);
  CHECK(viterbi(chain).states == oracle.paths[0].states);
  CHECK(std::ranges::equal(n_best(chain, 10'000), oracle.paths, {}, &Path::states, &Path::states));
  CHECK(std::ranges::all_of(listed, [&](const Path& path) {
    const double score = path_score(chain, path.states);
    return score == path.log_probability || std::abs(score - path.log_probability) < 1e-11;
  }));
  const auto visits = [](const Path& path) { return std::ranges::count(path.states, 1); };
  CHECK_THAT(std::get<double>(named_total("expectation", chain, {.state = 1})),
             near(oracle.mean(visits), 1e-12));
  CHECK_THAT(expected_counts(chain).occupancy[1], near(oracle.mean(visits), 1e-12));
  check_near(expected_counts(chain).initial, shares_at(oracle, 0), 1e-12);

  Table<double> moves(3, 3);
  for (std::size_t step = 0; step < data.rows(); ++step) {
    check_near(posterior(chain).row(step), shares_at(oracle, step), 1e-12);
    const Oracle so_far(segmentations(model, data.some_rows(0, step + 1)));
    check_near(filtered(chain).row(step), shares_at(so_far, step), 1e-12);
    if (step == 0) continue;
    Table<double> pairs(3, 3);
    for (const RankedPath& path : oracle.paths) {
      pairs(path.states[step - 1], path.states[step]) += path.posterior_probability;
    }
    check_near(pair_posteriors(chain)[step - 1].entries(), entries_of(pairs), 1e-12);
    detail::add_counts(moves, pairs);
  }
  check_near(expected_counts(chain).transitions.entries(), entries_of(moves), 1e-12);
}

TEST_CASE("forecasts and draws follow the durations", "[semi-markov]") {
  const Hmm model = three_states(GENERATE(from_range(sample_durations)));
  const Series data = Series(short_data).some_rows(0, 5);
  const Oracle ahead(segmentations(model, {0.3, -0.4, 1.2, 2.9, 1.7, missing, missing}));
  check_near(forecast(model, data, 2)[1].state_probabilities, shares_at(ahead, 6), 1e-12);
  check_near(predicted_states(model, short_data).row(5), shares_at(ahead, 5), 1e-12);
  const std::vector<double> densities = predictive_log_densities(model, data);
  CHECK_THAT(std::accumulate(densities.begin(), densities.end(), 0.0),
             near(ahead.log_likelihood, 1e-12));

  const auto chain = semi_markov_chain(model, data);
  const auto drawn = score_paths(chain, sample_paths(chain, 4000));
  const RankedPath best = n_best(chain, 1)[0];
  CHECK_THAT(std::ranges::count(drawn, best.states, &Path::states) / 4000.0,
             near(best.posterior_probability, 0.03));

  const std::vector<State> states = simulated(model, 100'000).states;
  std::vector<double> shares(3);
  for (const State state : states) shares[state] += 1e-5;
  check_near(stationary_distribution(model), shares, 0.01);
  CHECK(std::isfinite(
      path_score(semi_markov_chain(model, std::vector(states.size(), missing)), states)));
}

TEST_CASE("streams and decoders follow the durations", "[semi-markov]") {
  const Hmm model = three_states(GENERATE(from_range(sample_durations)));
  const std::size_t lag = GENERATE(0, 2);
  FixedLagSmoother smoother(SemiMarkovFeed::for_probabilities(model), lag);
  OnlineViterbi decoder(SemiMarkovFeed::for_paths(model));
  std::vector<State> path;
  std::vector<double> shares(3);
  for (std::size_t step = 0; step < short_data.size(); ++step) {
    std::ranges::copy(decoder.push(short_data[step]), std::back_inserter(path));
    const auto nodes = smoother.push(short_data[step]);
    const Oracle so_far(segmentations(model, Series(short_data).some_rows(0, step + 1)));
    CHECK_THAT(smoother.log_likelihood(), near(so_far.log_likelihood, 1e-12));
    if (step < lag) continue;
    model.stages().add_up<double>(nodes, shares);
    check_near(shares, shares_at(so_far, step - lag), 1e-12);
  }
  const Oracle oracle(segmentations(model, short_data));
  std::ranges::copy(decoder.finish().states, std::back_inserter(path));
  model.stages().to_states(path);
  CHECK(path == oracle.paths[0].states);

  const auto chain = semi_markov_chain(model, short_data);
  const Table<double> smoothed = posterior(chain);
  const auto best_by = [&](auto gain, double weight) {
    return std::ranges::max(oracle.paths, {},
                            [&](const Path& each) {
                              double sum = weight * each.log_probability;
                              for (std::size_t step = 0; step < each.states.size(); ++step)
                                sum += gain(smoothed(step, each.states[step]));
                              return sum;
                            })
        .states;
  };
  const Comparison compared = compare_decoders(chain);
  CHECK(compared.decoders[2].paths[0] == best_by([](double share) { return share; }, 0));
  CHECK(compared.decoders[3].paths[0] == best_by([](double share) { return std::log(share); }, 1));
}

TEST_CASE("evidence and automata speak of the states", "[semi-markov]") {
  const Hmm model = three_states(GENERATE(from_range(sample_durations)));
  const Oracle oracle(segmentations(model, short_data));
  const auto chain = semi_markov_chain(model, short_data);
  const auto agrees = [](const Path& path) { return path.states[3] != 1; };
  const Evidence evidence{{3, {0, 2}}};
  CHECK_THAT(probability_that(chain, evidence), near(oracle.mean(agrees), 1e-12));
  CHECK(viterbi(given(chain, evidence)).states ==
        std::ranges::find_if(oracle.paths, agrees)->states);
  CHECK_THAT(probability_that(chain, at_most_switches(3, 2)),
             near(oracle.mean([](const Path& path) { return switches_in(path) <= 2; }), 1e-12));
  CHECK_THROWS_WITH(given(chain, {{0, {3}}}), says("only 3 states"));
}

TEST_CASE("geometric durations give the matching HMM, in every family", "[semi-markov]") {
  constexpr std::size_t steps = 40;
  const Hmm plain = parse_model(two_state_file(GENERATE(from_range(sample_emissions))));
  // The last entry holds the whole tail, so no survival probability is truncated.
  Durations table{.maximum = steps, .probabilities = Table<double>(2, steps)};
  for (std::size_t state = 0; state < 2; ++state) {
    const double stay = plain.transition()(state, state);
    for (std::size_t count = 0; count < steps; ++count) {
      table.probabilities(state, count) =
          std::pow(stay, count) * (count + 1 < steps ? 1 - stay : 1);
    }
  }
  const Durations geometric{DurationFamily::negative_binomial, 1, 800, {}, {20, 10}, {1, 1}};
  const Table<double> data = simulated(plain, steps).observations;
  for (const Durations& durations : {table, geometric}) {
    const Hmm model =
        Hmm(plain.initial(), {{0, 1}, {1, 0}}, plain.emission()).with_durations(durations);
    const auto chain = semi_markov_chain(model, data);
    CHECK_THAT(log_likelihood(chain), near(log_likelihood(plain.chain(data)), 1e-12));
    CHECK_THAT(entropy(chain), near(entropy(plain.chain(data)), 1e-11));
    CHECK(viterbi(chain).states == viterbi(plain.chain(data)).states);
    CHECK_THAT(n_best(chain, 20).back().log_probability,
               near(n_best(plain.chain(data), 20).back().log_probability, 1e-12));
    check_near(posterior(chain).entries(), entries_of(posterior(plain.chain(data))), 1e-11);
  }
}

TEST_CASE("long series and batches add up their nodes block by block", "[semi-markov]") {
  const Hmm model = three_states({DurationFamily::poisson, 2, 30, {}, {4, 9, 15}});
  const Table<double> data = simulated(model, 30'000).observations;
  const std::vector<std::size_t> lengths =
      GENERATE(std::vector<std::size_t>{30'000}, std::vector<std::size_t>(600, 50));
  const auto batch = semi_markov_batch(model, {data, lengths});
  const auto found = posteriors(batch, Counts::pooled);
  const auto whole = posteriors(batch.nodes, Counts::pooled);

  const Table<double> wanted = detail::rows_in_states(model.stages(), whole.probabilities);
  CHECK(std::ranges::equal(found.probabilities.entries(), wanted.entries(),
                           [](double a, double b) { return std::abs(a - b) < 1e-12; }));
  Table<double> moves(3, 3);
  for (std::size_t from = 0; from < 93; ++from) {
    for (std::size_t to = 0; to < 93; ++to)
      moves(from / 31, to / 31) += whole.counts[0].transitions(from, to);
  }
  check_near(found.counts[0].transitions.entries(), entries_of(moves), 1e-11);
}

TEST_CASE("a step has O(K^2 + K D) arcs", "[semi-markov]") {
  const std::size_t most = GENERATE(10, 1000);
  const auto chain = semi_markov_chain(
      three_states({DurationFamily::poisson, 1, most, {}, {4, 9, 15}}), short_data);
  std::size_t arcs = 0;
  for_each_arc(chain.nodes, 0, [&](auto...) { ++arcs; });
  CHECK(arcs == (2UL * 3UL * 2) + (2UL * 3UL * (most - 1)));
}

TEST_CASE("survival keeps its digits far past the smallest double", "[semi-markov]") {
  const Hmm model = Hmm({1, 0}, {{0, 1}, {1, 0}}, Categorical({{1, 0}, {0, 1}}))
                        .with_durations({DurationFamily::poisson, 1, 2000, {}, {2, 2}});
  // A Poisson count of mean 1 is 999 or more with probability (1 + 1/1000 + ..) / (e 999!).
  const double tail = 1 + ((1 + ((1 + ((1 + (1 / 1003.0)) / 1002)) / 1001)) / 1000);
  CHECK_THAT(log_likelihood(semi_markov_chain(model, std::vector(1000, 0.0))),
             near(std::log(tail) - 1 - std::lgamma(1000), 1e-13));
  CHECK(impossible_at(semi_markov_chain(model, std::vector(2005, 0.0))) == 2000);
}

TEST_CASE("durations go through a model file, and bad ones are refused", "[semi-markov]") {
  for (const Durations& durations : sample_durations) {
    const Hmm model = three_states(durations);
    CHECK(log_likelihood(semi_markov_chain(parse_model(format_model(model)), short_data)) ==
          log_likelihood(semi_markov_chain(model, short_data)));
  }
  const auto read = [](const char* durations) {
    nlohmann::json file = as_json(three_states(sample_durations[0]));
    file["durations"] = nlohmann::json::parse(durations);
    return parse_model(file.dump());
  };
  CHECK(read(R"({"family": "table", "maximum": 1, "probabilities": [[1], [0.999], [1]]})")
            .warnings()
            .size() == 1);
  const auto [text, message] = GENERATE(table<const char*, const char*>(
      {{R"({"family": "gamma", "maximum": 9})", "durations.family is \"gamma\""},
       {R"({"family": "poisson", "mean": [2, 2, 2]})", "durations has no key \"maximum\""},
       {R"({"family": "poisson", "maximum": 2.5, "mean": [2, 2, 2]})", "must be a whole number"},
       {R"({"family": "poisson", "maximum": 1e12, "mean": [2, 2, 2]})", "may be at most 333333"},
       {R"({"family": "poisson", "minimum": 0, "maximum": 9, "mean": [2, 2, 2]})",
        "run from 0 to 9"},
       {R"({"family": "poisson", "minimum": 3, "maximum": 9, "mean": [4, 2, 4]})",
        "mean of state 1 is 2"},
       {R"({"family": "poisson", "maximum": 9, "mean": [2, 2]})", "durations.mean has 2 entries"},
       {R"({"family": "poisson", "maximum": 9, "mean": [2, 2, 2], "size": [1]})",
        "unknown key \"size\""},
       {R"({"family": "table", "maximum": 2, "probabilities": [[1], [1], [1]]})", "must be 3 by 2"},
       {R"({"family": "table", "maximum": 1, "probabilities": [[1], [0.5], [1]]})",
        "duration row \"1\" sums to 0.5"}}));
  CHECK_THROWS_WITH(read(text), says(message));
}

TEST_CASE("what would ignore the durations is refused", "[semi-markov]") {
  const Hmm model = three_states(sample_durations[0]);
  CHECK_THROWS_WITH(model.chain(short_data), says("semi_markov_chain"));
  CHECK_THROWS_WITH(three_states(sample_durations[0], {3, 3, 1.0 / 3}),
                    says("from \"0\" to itself"));
  CHECK_THROWS_WITH(path_score(semi_markov_chain(model, {0, 1}), std::vector<State>{0, 3}),
                    says("only 3 states"));
}

}  // namespace
}  // namespace trellis::test
