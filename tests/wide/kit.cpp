#include <trellis/semirings/entropy.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/k_best.hpp>
#include <trellis/semirings/lexicographic.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/sum_product.hpp>

#include "support/conformance.hpp"

namespace trellis::test {

TEST_CASE("the core semirings pass the kit in float") {
  check_conformance(SumProduct<float>{});
  check_conformance(LogSumExp<float>{});
  check_conformance(MaxPlus<float>{});
  check_conformance(Entropy<float>{});
  check_conformance(Expectation<float>{});
  check_conformance(KBest<MaxPlus<float>>{3});
}

TEST_CASE("a compound of a selective and a summing semiring passes the kit in double") {
  check_conformance(Lexicographic(MaxPlus<>{}, Entropy<>{}));
}

}  // namespace trellis::test
