#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <trellis/function_chain.hpp>
#include <trellis/models/crf.hpp>
#include <trellis/models/crf/objective.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/threads.hpp>

#include "support/catch.hpp"
#include "support/oracle.hpp"

using namespace trellis;
using test::Oracle;
using test::says;

namespace {

auto near(double wanted, double tolerance = 1e-11) {
  return Catch::Matchers::WithinAbs(wanted, tolerance * std::max(1.0, std::abs(wanted)));
}

struct Shape {
  std::size_t sequences = 12;
  std::size_t longest = 4;
  std::size_t chunk_types = 2;
  bool partial = false;
};

/// Random BIO sequences, the first of them empty, whose features hint at their labels.
CrfData drawn_data(unsigned seed, Shape shape = {}) {
  std::mt19937 random(seed);
  CrfData data;
  for (std::size_t sequence = 0; sequence < shape.sequences; ++sequence) {
    data.start_sequence();
    std::string label = "O";
    for (std::size_t left = sequence == 0 ? 0 : 1 + (random() % shape.longest); left > 0; --left) {
      const auto draw = random() % 3;
      const std::string begin = fmt::format("B-{}", random() % shape.chunk_types);
      label = draw == 0 ? "O" : draw == 1 || label == "O" ? begin : "I" + label.substr(1);
      data.start_token();
      data.add_feature("bias");
      data.add_feature(fmt::format("hint={}{}", label, random() % 2), 0.5);
      data.add_feature(fmt::format("noise={}", random() % 9), 2 - (0.03 * double(random() % 100)));
      const auto knowledge = shape.partial && sequence % 3 != 0 ? random() % 3 : 1;
      if (knowledge > 0) data.add_label(label);
      if (knowledge > 1) data.add_label("O");
    }
  }
  return data;
}

std::vector<double> random_weights(unsigned seed, std::size_t count) {
  std::mt19937 random(seed);
  std::vector<double> weights(count);
  for (double& weight : weights) weight = (double(random() % 3001) / 1000) - 1.5;
  return weights;
}

Crf random_model(unsigned seed, const CrfData& data, bool bio) {
  detail::CrfObjective objective(data, {.bio = bio});
  return objective.model(random_weights(seed, objective.size()));
}

/// Every labelling of one sequence, scored straight from the model's list of weights.
Oracle enumerate(const Crf& model, const CrfData& data, StepRange tokens) {
  const std::size_t labels = model.labels().size();
  Table<double> scores(tokens.length(), labels);
  for (const FeatureWeights& feature : model.weights()) {
    for (std::size_t step = 0; step < tokens.length(); ++step) {
      for (const auto [id, value] : data.features(tokens.first + step)) {
        if (data.feature_names().names()[id] != feature.name) continue;
        for (std::size_t i = 0; i < feature.labels.size(); ++i) {
          scores(step, feature.labels[i]) += value * feature.weights[i];
        }
      }
    }
  }
  return Oracle(FunctionChain(
      tokens.length(), labels,
      [&](std::size_t step, std::size_t label) { return scores(step, label); },
      [&](std::size_t from, std::size_t to) { return model.transition()(from, to); },
      [&](std::size_t label) { return model.initial()[label]; }));
}

double switches(const Path& path) {
  return std::inner_product(path.states.begin() + 1, path.states.end(), path.states.begin(), 0.0,
                            std::plus{}, std::not_equal_to{});
}

/// Minus the sum of log P(the labels that the data allow | tokens).
double enumerated_loss(const Crf& model, const CrfData& data) {
  double loss = 0;
  for (const StepRange tokens : data.sequences()) {
    if (tokens.length() == 0) continue;
    loss -= std::log(enumerate(model, data, tokens).mean([&](const Path& path) {
      for (std::size_t step = 0; step < tokens.length(); ++step) {
        const auto allowed = data.labels(tokens.first + step);
        if (!allowed.empty() && std::ranges::count(allowed, path.states[step]) == 0) return 0.0;
      }
      return 1.0;
    }));
  }
  return loss;
}

std::size_t count_weights(const Crf& model) {
  std::size_t count = 0;
  for (const FeatureWeights& feature : model.weights()) count += feature.weights.size();
  return count;
}

}  // namespace

TEST_CASE("a CRF agrees with enumeration under every core semiring", "[crf]") {
  const unsigned seed = GENERATE(1U, 2U);
  const bool bio = GENERATE(false, true);
  const std::size_t chunk_types = GENERATE(2U, 5U);
  const Crf model = random_model(seed, drawn_data(seed, {40, 4, chunk_types}), bio);
  const CrfData data = drawn_data(seed + 10, {.chunk_types = chunk_types + 1});
  const auto batch = model.batch(data);
  const auto total = [&](std::string_view name, std::size_t index) {
    return named_total(name, batch, {.k = 3})[index];
  };
  const auto number = [&](std::string_view name, std::size_t index) {
    return std::get<double>(total(name, index));
  };
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const Oracle oracle = enumerate(model, data, batch.sequences()[index]);
    CHECK_THAT(std::log(number("sum_product", index)), near(oracle.log_likelihood));
    CHECK_THAT(number("log_sum_exp", index), near(oracle.log_likelihood));
    CHECK_THAT(number("max_plus", index), near(oracle.paths[0].log_probability));
    CHECK_THAT(number("entropy", index), near(oracle.entropy()));
    CHECK_THAT(number("expectation", index), near(oracle.mean(switches)));
    const auto best = std::get<std::vector<Path>>(total("k_best", index));
    REQUIRE(best.size() == 3);
    for (std::size_t rank = 0; rank < best.size(); ++rank) {
      CHECK_THAT(best[rank].log_probability, near(oracle.paths[rank].log_probability));
    }
  }
}

TEST_CASE("tagging agrees with enumeration, and an empty sequence has an empty result", "[crf]") {
  const Crf model = random_model(3, drawn_data(3, {40}), GENERATE(false, true));
  const CrfData data = drawn_data(4, {.chunk_types = 3});
  const auto taggings = tag(model, data, {.n_best = 3, .marginals = true, .entropy = true});
  REQUIRE(taggings.size() == data.sequences().size());
  CHECK((taggings[0].labels.empty() && taggings[0].n_best.empty()));
  CHECK((taggings[0].marginals.rows() == 0 && taggings[0].entropy == 0.0));
  for (std::size_t index = 1; index < taggings.size(); ++index) {
    const Tagging& found = taggings[index];
    const Oracle oracle = enumerate(model, data, data.sequences()[index]);
    CHECK(found.labels == oracle.paths[0].states);
    CHECK_THAT(std::exp(*found.log_probability), near(oracle.paths[0].posterior_probability));
    CHECK_THAT(*found.entropy, near(oracle.entropy()));
    for (std::size_t rank = 0; rank < 3; ++rank) {
      const double wanted = oracle.paths[rank].posterior_probability;
      CHECK_THAT(found.n_best.at(rank).posterior_probability, near(wanted));
      CHECK_THAT(found.n_best.at(rank).log_probability, near(std::log(wanted)));
    }
    for (std::size_t step = 0; step < found.labels.size(); ++step) {
      for (State label = 0; label < model.labels().size(); ++label) {
        const auto has_it = [&](const Path& path) {
          return path.states[step] == label ? 1.0 : 0.0;
        };
        CHECK_THAT(found.marginals(step, label), near(oracle.mean(has_it)));
      }
    }
  }
  CHECK(tag(model, CrfData()).empty());
}

TEST_CASE("the CRF's loss agrees with enumeration and its gradient with differences", "[crf]") {
  const CrfData data = drawn_data(5, {.sequences = 30, .partial = GENERATE(false, true)});
  const bool bio = GENERATE(false, true);
  detail::CrfObjective objective(data, {.l2 = 0.3, .all_pairs = GENERATE(false, true), .bio = bio});
  std::vector<double> weights = random_weights(6, objective.size());
  std::vector<double> gradient(weights.size());
  std::vector<double> unused(weights.size());
  const double penalty = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  CHECK_THAT(objective.evaluate(weights, gradient),
             near(enumerated_loss(objective.model(weights), data) + (0.3 * penalty)));
  for (std::size_t i = 0; i < weights.size(); ++i) {
    constexpr double step = 1e-5;
    const auto loss_at = [&](double shift) {
      std::vector<double> moved = weights;
      moved[i] += shift;
      return objective.evaluate(moved, unused);
    };
    CHECK_THAT(gradient[i], near((loss_at(step) - loss_at(-step)) / (2 * step), 1e-7));
  }
}

TEST_CASE("the CRF's gradient is right across chunks and tasks", "[crf]") {
  const CrfData data = drawn_data(7, {1500, 20, 9, true});
  detail::CrfObjective objective(data, {.bio = true});
  const std::vector<double> weights = random_weights(8, objective.size());
  const std::vector<double> direction = random_weights(9, objective.size());
  std::vector<double> gradient(weights.size());
  const auto loss_at = [&](double shift) {
    std::vector<double> moved = weights;
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += shift * direction[i];
    return objective.evaluate(moved, gradient);
  };
  const double slope = (loss_at(1e-5) - loss_at(-1e-5)) / 2e-5;
  loss_at(0);
  CHECK_THAT(std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0),
             near(slope, 1e-7));
}

TEST_CASE("a CRF's training lowers the loss that it reports, and L1 prunes", "[crf]") {
  const CrfData data = drawn_data(10, {.sequences = 60, .partial = GENERATE(false, true)});
  const CrfFit dense = train_crf(data, {.l2 = 0.1, .bio = true});
  const CrfFit sparse = train_crf(data, {.l1 = 0.5, .l2 = 0, .bio = true});
  for (const CrfFit* fit : {&dense, &sparse}) {
    CHECK(fit->stopped == CrfStop::converged);
    CHECK(std::ranges::is_sorted(fit->history, std::greater{}));
    CHECK(fit->history.size() == fit->iterations + 1);
    CHECK(tag_accuracy(fit->model, data, tag(fit->model, data)).of_tokens() > 0.9);
  }
  double penalty = 0;
  for (const auto& feature : sparse.model.weights()) {
    for (const double weight : feature.weights) penalty += std::abs(weight);
  }
  for (const double weight : sparse.model.transition().entries()) {
    penalty += std::isinf(weight) ? 0 : std::abs(weight);
  }
  CHECK_THAT(sparse.loss, near(enumerated_loss(sparse.model, data) + (0.5 * penalty)));
  CHECK(2 * count_weights(sparse.model) < count_weights(dense.model));
}

TEST_CASE("a CRF does not depend on the thread count, and its file reads back", "[crf]") {
  const CrfData data = drawn_data(11, {1500, 20, 4, true});
  const auto trained = [&](std::size_t threads) {
    set_threads(threads);
    return train_crf(data, {.max_iterations = 4, .bio = true}).model;
  };
  const Crf alone = trained(1);
  const Crf copy = parse_crf(format_crf(trained(0)));
  CHECK(copy.labels() == alone.labels());
  CHECK(copy.initial() == alone.initial());
  CHECK((copy.transition() == alone.transition()));
  CHECK((copy.weights() == alone.weights()));
}

TEST_CASE("a CRF's training stops when asked, and passes on an exception", "[crf]") {
  const CrfData data = drawn_data(12);
  const CrfFit limited = train_crf(data, {.max_iterations = 2});
  const CrfFit stopped = train_crf(data, {.progress = [](auto made, auto) { return made < 2; }});
  CHECK((limited.stopped == CrfStop::max_iterations && limited.iterations == 2));
  CHECK((stopped.stopped == CrfStop::interrupted && stopped.loss == limited.loss));
  const auto fail = [](std::size_t, double) -> bool { throw std::runtime_error("enough"); };
  CHECK_THROWS_WITH(train_crf(data, {.progress = fail}), "enough");
}

TEST_CASE("a CRF names the mistakes in its input", "[crf]") {
  CrfData data;
  CHECK_THROWS_WITH(train_crf(data), says("no labelled token"));
  CHECK_THROWS_WITH(data.add_feature("a"), says("start_token"));
  CHECK_THROWS_WITH(data.add_sequence({{{"a"}}}, {"O", "O"}), says("1 tokens, but 2 labels"));
  data.add_sequence({{{"a"}}, {{"b", 2}}}, {"B-X", "I-X"});
  data.add_sequence({{{"a"}}, {{"a"}}, {{"b"}}}, {"", "O", "I-X"});
  CHECK_THROWS_WITH(train_crf(data, {.bio = true}),
                    says(R"(sequence 1, token 2: "I-X" is forbidden after "O")"));
  CHECK_THROWS_WITH(train_crf(data, {.forbidden = {{"O", "Z"}}}), says(R"(names "Z")"));
  CHECK_THROWS_WITH(train_crf(data, {.l2 = -1}), says("l2 is -1"));
  CHECK_THROWS_WITH(data.add_feature("c", NAN), says(R"(token 2: feature "c" has the value nan)"));

  const Crf dead_end({"A"}, {{-infinity<double>}}, {});
  CHECK_THROWS_WITH(tag(dead_end, data), says("sequence 0, token 1: the model's forbidden moves"));
  CHECK_THROWS_WITH(dead_end.chain(data), says("use a batch"));
  CHECK_THROWS_WITH(Crf({"A"}, {{0}}, {{"f", {1}, {2}}}), says("has label 1; the last is 0"));
  CHECK_THROWS_WITH(Crf({"A"}, {{0}}, {{"f"}, {"f"}}), says("listed twice"));
  CHECK_THROWS_WITH(Crf({"A", "B"}, {{0, 0}}, {}), says("1 rows, but there are 2 labels"));
}
