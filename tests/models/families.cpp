#include <algorithm>
#include <set>
#include <trellis/models/families.hpp>
#include <trellis/models/family_choice.hpp>

#include "support/models.hpp"

using namespace trellis;
using namespace trellis::test;

namespace {

/// A user's family, which runs in lanes because `log_density` is a template.
struct Laplace {
  std::vector<double> centre;

  std::size_t states() const { return centre.size(); }
  template <Number N>
  N log_density(std::size_t state, N x) const {
    return -abs(x - centre[state]) - std::log(2);
  }
};

struct Uniform {
  std::vector<double> width;

  std::size_t states() const { return width.size(); }
  double log_density(std::size_t state, double x) const {
    REQUIRE_FALSE(is_missing(x));
    return x >= 0 && x <= width[state] ? -std::log(width[state]) : -infinity<double>;
  }
};

/// Both layouts of a block, at an awkward size, give exactly what one value at a time does.
void check_blocks(const HmmChain& chain) {
  std::vector<std::size_t> steps(301);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = (i * 7) % chain.length();
  const std::size_t states = chain.states(0);
  std::vector<double> by_step(steps.size() * states);
  std::vector<double> by_state(by_step.size());
  const UnaryBlock<double> first{by_step.data(), 1, steps.size()};
  const UnaryBlock<double> second{by_state.data(), states, 1};
  chain.fill_unary(steps, first);
  chain.fill_unary(steps, second);
  std::size_t differences = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (std::size_t state = 0; state < states; ++state) {
      const double alone = chain.unary(steps[i], state);
      if (first(i, state) != alone || second(i, state) != alone) ++differences;
    }
  }
  CHECK(differences == 0);
}

}  // namespace

TEST_CASE("densities and distribution functions agree with SciPy and mpmath", "[families]") {
  const nlohmann::json references = read_json(TRELLIS_CASES "/densities.json");
  std::set<std::string> seen;
  for (const auto& reference : references["cases"]) {
    const nlohmann::json file{{"format", "trellis-hmm"}, {"version", 1},
                              {"states", {"only"}},      {"initial", {1}},
                              {"transition", {{1}}},     {"emission", reference["emission"]}};
    const Emission emission = parse_model(file.dump()).emission();
    seen.emplace(emission.name());
    for (const auto& point : reference["points"]) {
      CAPTURE(reference["emission"].dump(), point.dump());
      std::vector<double> row;
      for (const auto& x : point["row"]) row.push_back(x.is_null() ? missing : x.get<double>());
      CHECK_THAT(emission.log_density(0, row), near(point["log_density"], 1e-11));
      if (!point.contains("lower")) continue;
      for (const Tail tail : {Tail::lower, Tail::upper}) {
        const double wanted = point[tail == Tail::lower ? "lower" : "upper"];
        const bool one_sided = emission.is_circular() || emission.alphabet() != nullptr;
        CHECK_THAT(emission.cdf(0, row, 0, tail),
                   Catch::Matchers::WithinRel(wanted, 1e-8) ||
                       Catch::Matchers::WithinAbs(wanted, one_sided ? 1e-9 : 1e-300));
      }
    }
  }
  CHECK(seen.size() == family_names().size());
}

TEST_CASE("a density does not depend on its place in a block", "[families]") {
  const std::string emission = GENERATE(from_range(sample_emissions));
  CAPTURE(emission);
  const Hmm model = parse_model(two_state_file(emission));
  Table<double> data = simulated(model, 100).observations;
  const std::size_t modelled = model.columns() - model.emission().covariates();
  std::ranges::fill(data.row(14).first(modelled), missing);
  data(21, 0) = missing;
  const HmmChain chain = model.chain(data);
  check_blocks(chain);
  CHECK(chain.unary(14, 0) == 0);
  CHECK(chain.unary(14, 1) == 0);
}

TEST_CASE("large counts and large alphabets take their own routes to the same values",
          "[families]") {
  const Table<double> stay{{1, 0}, {0, 1}};
  check_blocks(Hmm({1, 0}, stay, Poisson({0, 1e12})).chain({0, 3, 1e12, missing, 1023, 1024}));
  Table<double> probabilities(2, 20, 0.05);
  probabilities(1, 3) = 0;
  probabilities(1, 19) = 0.1;
  const HmmChain chain = Hmm({1, 0}, stay, Categorical(probabilities)).chain({19, 3, missing});
  check_blocks(chain);
  CHECK(chain.unary(0, 1) == std::log(0.1));
  CHECK(chain.unary(1, 1) == -infinity<double>);
}

TEST_CASE("a parameter on its boundary gives true zeros", "[families]") {
  const auto at = [](const Emission& emission, double x) {
    return emission.log_density(0, {&x, 1});
  };
  for (const Emission& never :
       std::vector<Emission>{Poisson({0}), Binomial(5000, {0}), NegativeBinomial({0}, {2})}) {
    CAPTURE(never.name());
    CHECK(at(never, 0) == 0);
    CHECK(at(never, 1) == -infinity<double>);
    CHECK(at(never, 5000) == -infinity<double>);
  }
  CHECK(at(Binomial(3, {1}), 3) == 0);
  CHECK(at(Binomial(3, {1}), 2) == -infinity<double>);
}

TEST_CASE("a user's family needs only its states and a log-density", "[families]") {
  const Table<double> mixing{{0.5, 0.5}, {0.5, 0.5}};
  const Hmm laplace({1, 0}, mixing, Laplace{{0, 3}});
  const Hmm uniform({1, 0}, mixing, Uniform{{1, 4}});
  const std::vector<double> data{0.5, missing, 2};
  check_blocks(laplace.chain(data));
  check_blocks(uniform.chain(data));
  CHECK(laplace.chain(data).unary(2, 1) == -1 - std::log(2));
  CHECK(uniform.chain(data).unary(2, 0) == -infinity<double>);
  CHECK(laplace.emission().as<Laplace>()->centre[1] == 3);
  CHECK(laplace.emission().as<Uniform>() == nullptr);
  CHECK_THROWS_WITH(simulated(laplace, 1), says("no `sample`, which simulation needs"));
  CHECK_THROWS_WITH(format_model(laplace), says("only the built-in families"));
}

TEST_CASE("an illegal parameter is refused with its key and state", "[families]") {
  CHECK_THROWS_WITH(Gaussian({0, 1}, {1, 0}), "sd of state 1 is 0; it must be positive");
  CHECK_THROWS_WITH(Gaussian({missing}, {1}), says("mean of state 0 is nan"));
  CHECK_THROWS_WITH(Gaussian({0, 1}, {1}),
                    says("sd has 1 entries; it needs one for each of the 2"));
  CHECK_THROWS_WITH(Gaussian({}, {}), says("there are 0 states"));
  CHECK_THROWS_WITH(Poisson({1, -1}), says("rate of state 1 is -1"));
  CHECK_THROWS_WITH(Binomial(2.5, {0.5}), says("trials is 2.5"));
  CHECK_THROWS_WITH(Categorical({{0.5, 0.4}}), says("probabilities row 0 sums to 0.9"));
  CHECK_THROWS_WITH(Categorical({{0.5, 0.5}}, {"a", "a"}), says("symbol \"a\" appears twice"));
  CHECK_THROWS_WITH(Categorical({{0.5, 0.5}}, {"a", "b"}, "c"), says("one of the symbols"));
  const auto joint = [](const Table<double>& covariance, Covariance structure = Covariance::full) {
    return MultivariateGaussian({{0, 0}}, {covariance}, structure);
  };
  CHECK_THROWS_WITH(joint({{1, 2}, {2, 1}}), says("state 0 is not positive definite"));
  CHECK_THROWS_WITH(joint({{1, 0.1}, {0.2, 1}}), says("symmetric"));
  CHECK_THROWS_WITH(joint({{1, 0.1}, {0.1, 1}}, Covariance::diagonal), says("diagonal"));
  CHECK_THROWS_WITH(joint(Table<double>(1, 1, 1)), says("is 1 by 1, but the mean has 2 columns"));
}
