#include <cstddef>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/total.hpp>

#include "support/chains.hpp"

namespace trellis::test {
namespace {

/// Log-sum-exp that counts the operations with an exponential in them.
struct CountedLogSumExp : LogSumExp<> {
  std::size_t* exponentials;

  double plus(double a, double b) const { return ++*exponentials, LogSumExp::plus(a, b); }
  double lower(double a, double level) const { return ++*exponentials, LogSumExp::lower(a, level); }
};

}  // namespace

TEST_CASE("log-sum-exp takes K exponentials a step, and K more at an occasional rescale") {
  const auto count = [](std::size_t steps) {
    std::size_t exponentials = 0;
    total(CountedLogSumExp{{}, &exponentials}, kit::RandomChain(1, {.steps = steps, .states = 30}));
    return exponentials;
  };
  const std::size_t per_step = (count(1200) - count(200)) / 1000;
  CHECK(per_step >= 30);
  CHECK(per_step <= 31);
}

}  // namespace trellis::test
