#include <boost/hana/for_each.hpp>
#include <trellis/semirings/built_in.hpp>
#include <trellis/semirings/divergence.hpp>

#include "support/chains.hpp"
#include "support/conformance.hpp"

namespace trellis::test {
namespace {

std::vector<double> numbers_in(const Figure& figure) {
  if (const auto* const number = std::get_if<double>(&figure)) return {*number};
  if (const auto* const numbers = std::get_if<std::vector<double>>(&figure)) return *numbers;
  std::vector<double> scores;
  for (const Path& path : std::get<std::vector<Path>>(figure))
    scores.push_back(path.log_probability);
  return scores;
}

bool agree(const Figure& a, const Figure& b) {
  return a == b || (a.index() == b.index() && all_near(numbers_in(a), numbers_in(b)));
}

}  // namespace

TEST_CASE("every built-in semiring passes the kit") {
  boost::hana::for_each(built_in_semirings, [](const auto& entry) {
    INFO(entry.name);
    check_conformance(entry.make({.k = 3, .temperature = 0.25, .order = 0.5, .degree = 3}));
  });
}

TEST_CASE("they pass with other settings too") {
  for (const double temperature : {1e-9, 1.0, 30.0}) check_conformance(Tempered<>(temperature));
  for (const double order : {0.0, 3.0}) check_conformance(Renyi<>(order));
  const AnyFeature by_step = [](Site site) { return static_cast<double>(site.step + site.to); };
  for (const AnyFeature& feature : {AnyFeature(Visits{1}), by_step}) {
    check_conformance(Expectation{feature});
    check_conformance(SecondOrder{feature});
    check_conformance(Polynomial{20, SumProduct<>{}, feature});
  }
  check_conformance(KBest<>{1});
  check_conformance(KBest<>{12});
}

TEST_CASE("the divergence semiring passes the kit") {
  const auto finite = [](std::size_t salt) {
    return [salt](Site site) { return max(Scrambled{salt}(site), 0.0); };
  };
  check_conformance(Divergence<>{finite(1), finite(2)});
  check_conformance(Divergence<>{Scrambled{1}, finite(2)});
  check_conformance(Divergence<>{Scrambled{1}, Scrambled{9}});
}

TEST_CASE("the catalogue reports what enumeration finds in each semiring") {
  for (const TotalOptions& options : {TotalOptions{}, TotalOptions{2, 0.5, 0, 0, 2}}) {
    for (const double forbidden : {0.0, 0.2, 0.9}) {
      const Batch batch(kit::RandomChain(5, {.steps = 9, .forbidden_share = forbidden}), {5, 1, 3});
      boost::hana::for_each(built_in_semirings, [&](const auto& entry) {
        INFO(entry.name << ", forbidden share " << forbidden);
        const auto semiring = entry.make(options);
        const std::vector<Figure> figures = named_total(entry.name, batch, options);
        for (std::size_t i = 0; i < batch.size(); ++i) {
          const Figure wanted = entry.report(semiring, kit::enumerate_paths(semiring, batch[i]));
          CHECK(agree(figures[i], wanted));
        }
      });
    }
  }
}

}  // namespace trellis::test
