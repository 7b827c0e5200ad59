#include <array>
#include <list>
#include <trellis/models/data_file.hpp>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/families/poisson.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/models.hpp"

using namespace trellis;
using namespace trellis::test;

namespace {

const Table<double> sticky{{0.9, 0.1}, {0.2, 0.8}};

Hmm two_levels() { return {{0.5, 0.5}, sticky, Gaussian({0, 3}, {1, 1}), {"low", "high"}}; }

void check_sequence(const HmmChain& chain, const nlohmann::json& wanted) {
  if (wanted.contains("impossible_at")) {
    CHECK(log_likelihood(chain) == -infinity<double>);
    CHECK(impossible_at(chain) == wanted["impossible_at"].get<std::size_t>());
    return;
  }
  CHECK_THAT(log_likelihood(chain), near(wanted["log_likelihood"], 1e-9));
  CHECK_THAT(entropy(chain), near(wanted["entropy"], 1e-7));
  const Path best = viterbi(chain);
  CHECK_THAT(best.log_probability, near(wanted["viterbi"]["log_probability"], 1e-9));
  if (wanted["viterbi"].contains("path")) {
    CHECK(best.states == wanted["viterbi"]["path"].get<std::vector<State>>());
  }
  std::vector<double> scores;
  for (const auto& path : n_best(chain, 10)) scores.push_back(path.log_probability);
  check_near(scores, wanted["n_best"], 1e-9);
  const Table<double> smoothed = posterior(chain);
  for (const auto& row : wanted["posterior"].items()) {
    check_near(smoothed.row(std::stoul(row.key())), row.value(), 1e-8);
  }
  const Table<double> counts = expected_counts(chain).transitions;
  for (std::size_t from = 0; from < counts.rows(); ++from) {
    check_near(counts.row(from), wanted["transition_counts"][from], 1e-7);
  }
}

}  // namespace

TEST_CASE("every reference case gets its known answers", "[hmm]") {
  std::size_t cases = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(TRELLIS_CASES)) {
    if (entry.path().filename() != "expected.json") continue;
    const std::filesystem::path folder = entry.path().parent_path();
    const Hmm model = load_model(folder / "model.json");
    const DataFile data = load_data(folder / "data.csv", model);
    const Batch batch = model.batch(data.sequences());
    const nlohmann::json wanted = read_json(entry.path())["sequences"];
    REQUIRE(batch.size() == wanted.size());
    for (std::size_t index = 0; index < batch.size(); ++index) {
      CAPTURE(folder, index);
      const StepRange steps = batch.sequences()[index];
      check_sequence(model.chain(data.series().some_rows(steps.first, steps.length())),
                     wanted[index]);
    }
    ++cases;
  }
  CHECK(cases >= 20);
}

TEST_CASE("an outlier of 1e7 acts as a known state on the entropy", "[hmm]") {
  const std::vector<double> far{0.3, 1.5, 1e7, 1.2, 2.0};
  const std::vector<double> decisive{0.3, 1.5, 30, 1.2, 2.0};
  CHECK_THAT(entropy(two_levels().chain(far)), near(entropy(two_levels().chain(decisive)), 1e-9));
}

TEST_CASE("data of any usual type gives the same answer, and temporaries are kept", "[hmm]") {
  const std::vector<double> values{0, 3, 2};
  const double wanted = log_likelihood(two_levels().chain(values));
  const std::vector<HmmChain> chains{two_levels().chain({0, 3, 2}),
                                     two_levels().chain(std::vector<double>(values)),
                                     two_levels().chain(std::array{0.0, 3.0, 2.0}),
                                     two_levels().chain(std::list{0, 3, 2}),
                                     two_levels().chain(std::span(values)),
                                     two_levels().chain(Table<double>{{0}, {3}, {2}})};
  for (const HmmChain& chain : chains) CHECK(log_likelihood(chain) == wanted);
  CHECK(Series(values).row(0).data() == values.data());

  const Batch nested = two_levels().batch(std::vector<std::vector<double>>{{1}, values});
  const Batch joined = two_levels().batch({1, 0, 3, 2}, {1, 3});
  CHECK(log_likelihood(nested) == log_likelihood(joined));
  CHECK_THAT(log_likelihood(nested)[1], near(wanted, 1e-14));
}

TEST_CASE("covariates act on the move into their step", "[hmm]") {
  const Hmm model({1, 0}, sticky, Gaussian({0, 3}, {1, 1}), {},
                  {.centre = {10}, .slopes = {{{0}, {2}}, {{0}, {0}}}});
  const HmmChain chain = model.chain(Table<double>{{missing, 50}, {missing, 11}, {missing, 10}});
  const double leaves = 0.1 * std::exp(2) / (0.9 + (0.1 * std::exp(2)));
  CHECK_THAT(posterior(chain)(1, 1), near(leaves, 1e-12));
  CHECK_THAT(posterior(chain)(2, 1), near((leaves * 0.8) + ((1 - leaves) * 0.1), 1e-12));
  CHECK_THROWS_WITH(model.chain(Table<double>{{1, 2}, {1, missing}}),
                    says("step 1, column 1: a covariate is missing"));
}

TEST_CASE("rows of probabilities are kept, repaired or refused", "[hmm]") {
  const auto with_row = [](double stay) {
    return Hmm({1, 0}, {{1, 0}, {0.1, stay}}, Gaussian({0, 1}, {1, 1}), {"sunny", "rainy"});
  };
  CHECK(with_row(0.9 + 5e-10).transition()(1, 1) == 0.9 + 5e-10);
  CHECK(with_row(0.9 + 5e-10).warnings().empty());
  CHECK_THAT(with_row(0.89).transition()(1, 1), near(0.89 / 0.99, 1e-15));
  CHECK_THAT(with_row(0.89).warnings().at(0), says("\"rainy\" sums to 0.99, so it was normalised"));
  CHECK_THROWS_WITH(with_row(0.8), "transition row \"rainy\" sums to 0.9; each row must sum to 1");
  CHECK_THROWS_WITH(with_row(missing), says("\"rainy\" has nan at index 1"));
  CHECK_THROWS_WITH(with_row(-0.1), says("has -0.1 at index 1"));
}

TEST_CASE("wrong shapes and illegal observations are refused with their place", "[hmm]") {
  CHECK_THROWS_WITH(Hmm({1}, sticky, Gaussian({0}, {1})), says("transition is 2 by 2"));
  CHECK_THROWS_WITH(Hmm({1, 0}, sticky, Gaussian({0}, {1})), says("the emission has 1 states"));
  CHECK_THROWS_WITH(two_levels().chain(std::vector<double>{}), says("the data is empty"));
  CHECK_THROWS_WITH(two_levels().chain(Table<double>(3, 2)),
                    says("2 columns, but the model needs 1"));
  CHECK_THROWS_WITH(two_levels().chain({0, infinity<double>}),
                    "step 1: inf is not a finite number");
  CHECK_THROWS_WITH(two_levels().batch({1, 2}, {2, 0}), says("sequence 1 is empty"));

  const Hmm counts({1, 0}, sticky, Poisson({1, 2}));
  CHECK_THROWS_WITH(counts.chain({1, -1}), says("step 1: -1 is not a count"));
  CHECK_THROWS_WITH(counts.batch({1, 2, 3, 2.5}, {2, 2}), says("sequence 1, step 1: 2.5 is not"));
  const Hmm coin({1, 0}, sticky, Categorical({{0.5, 0.5}, {1, 0}}));
  CHECK_THROWS_WITH(coin.chain({0, 1, 2}), says("step 2: 2 is an unknown symbol"));
}
