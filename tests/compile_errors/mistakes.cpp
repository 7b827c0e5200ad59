// Each macro turns on one mistake.
#include <trellis/function_chain.hpp>
#include <trellis/semirings/bottleneck.hpp>
#include <trellis/semirings/k_best.hpp>
#include <trellis/semirings/lexicographic.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/total.hpp>

using namespace trellis;

template <Number Real = double>
struct Mine {
  using Value = Real;

  Value zero() const { return -infinity<Real>; }
  Value one() const { return 0; }
  Value lift(Real log_weight) const { return log_weight; }
#ifdef BRANCH_ON_MASK
  Value plus(Value a, Value b) const { return a > b ? a : b; }
#else
  Value plus(Value a, Value b) const { return select(a > b, a, b); }
#endif
#ifndef MISSING_OPERATION
  Value times(Value a, Value b) const { return a + b; }
#endif
};

#if defined(UNFIT_LEXICOGRAPHIC)
const Lexicographic<Bottleneck<>, MaxPlus<>> unfit;
#elif defined(UNFIT_K_BEST)
const KBest<LogSumExp<>> unfit{3};
#else
double run() {
  const auto flat = [](std::size_t, std::size_t) { return 0.0; };
  return total(Mine<>{}, FunctionChain(3, 2, flat, flat));
}
#endif
