#include <trellis/array_chain.hpp>
#include <trellis/function_chain.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/chains.hpp"
#include "support/oracle.hpp"

namespace trellis::test {

TEST_CASE("arrays and functions are chains, and are not copied") {
  std::vector<double> unary{0.1, -1, 2, 0.5, -0.3, 0};
  const std::vector<double> pairwise{0, -1, -2, 0.5, 1, 0, -infinity<double>, 2};
  const std::vector<double> ends{-1, 1};
  const ArrayChain arrays(2, unary, pairwise, ends, ends);
  const auto end = [&](std::size_t state) { return ends[state]; };
  const FunctionChain functions(
      3, 2, [&](std::size_t step, std::size_t state) { return unary[(2 * step) + state]; },
      [&](std::size_t step, std::size_t from, std::size_t to) {
        return pairwise[(4 * step) + (2 * from) + to];
      },
      end, end);
  const double before = log_likelihood(arrays);
  CHECK(near(before, Oracle(functions).log_likelihood));
  unary[2] += 5;
  CHECK(log_likelihood(arrays) > before);
  CHECK(log_likelihood(arrays) == log_likelihood(functions));
}

TEST_CASE("wrong shapes and empty input are refused by name") {
  const std::vector<double> none;
  const std::vector<double> three(3);
  const std::vector<double> four(4);
  CHECK_THROWS_WITH(ArrayChain(2, none, four), says("unary has 0 entries"));
  CHECK_THROWS_WITH(ArrayChain(2, three, four), says("unary has 3 entries"));
  CHECK_THROWS_WITH(ArrayChain(2, four, three), says("pairwise has 3 entries; it must be 2 by 2"));
  CHECK_THROWS_WITH(ArrayChain(2, four, four, three), says("initial has 3 entries"));
  const Table<double> square(2, 2);
  const Table<double> flat(1, 4);
  CHECK_THROWS_WITH(ArrayChain(square, flat), says("pairwise has 4 columns"));
  const ArrayChain chain(square, square);
  CHECK_THROWS_WITH(Batch(chain, {1, 0, 1}), says("sequence 1 is empty"));
  CHECK_THROWS_WITH(Batch(chain, {1, 2}), says("sequence 1 has length 2"));
  CHECK_THROWS_WITH(Batch(chain, {1}), says("add up to 1"));
  CHECK_THROWS_WITH(path_score(chain, std::vector<State>{0}), says("the path has 1 states"));
  CHECK_THROWS_WITH(path_score(chain, std::vector<State>{0, 2}), says("step 1 of the path"));

  const auto zero = [](std::size_t, std::size_t) { return 0.0; };
  CHECK_THROWS_WITH(log_likelihood(FunctionChain(0, 2, zero, zero)), says("no steps"));
  const auto shrinking = [](std::size_t step) { return 2 - step; };
  CHECK_THROWS_WITH(viterbi(FunctionChain(3, shrinking, zero, zero)), says("step 2 has 0 states"));
}

TEST_CASE("NaN and plus infinity are refused with their place") {
  const auto bad = GENERATE(std::numeric_limits<double>::quiet_NaN(), infinity<double>);
  const std::string cause = bad > 0 ? " is plus infinity" : " is NaN";
  Table<double> unary(9000, 3);
  Table<double> pairwise(3, 3);
  std::vector<double> ends(3);
  const ArrayChain chain(unary, pairwise, ends);
  SECTION("unary") {
    unary(7001, 2) = bad;
    unary(7001, 1) = -infinity<double>;
    const auto message = says("step 7001: the unary log-weight of state 2" + cause);
    CHECK_THROWS_WITH(log_likelihood(chain), message);
    CHECK_THROWS_WITH(viterbi(chain), message);
    CHECK_THROWS_WITH(path_score(chain, std::vector<State>(9000, 2)), message);
    CHECK_THROWS_WITH(posteriors(Batch(chain, std::vector<std::size_t>(90, 100))),
                      says("sequence 70, step 1:"));
  }
  SECTION("pairwise") {
    pairwise(2, 1) = bad;
    CHECK_THROWS_WITH(entropy(chain), says("pairwise log-weight from state 2 to 1" + cause));
  }
  SECTION("initial") {
    ends[1] = bad;
    CHECK_THROWS_WITH(viterbi(chain), says("initial log-weight of state 1" + cause));
  }
}

TEST_CASE("arcs that repeat or leave the states are refused") {
  struct Listed : kit::RandomChain<> {
    std::size_t target;
    void for_each_arc(std::size_t,
                      const std::function<void(std::size_t, std::size_t, double)>& visit) const {
      visit(0, 1, 0);
      visit(0, target, 0);
    }
  };
  CHECK_THROWS_WITH(log_likelihood(Listed{{1, {}}, 1}), says("from state 0 to 1 is given twice"));
  CHECK_THROWS_WITH(log_likelihood(Listed{{1, {}}, 3}), says("an arc from state 0 to 3"));
}

}  // namespace trellis::test
