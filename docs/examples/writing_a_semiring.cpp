#include <fmt/format.h>

#include <trellis/array_chain.hpp>
#include <trellis/batch.hpp>
#include <trellis/marginals.hpp>
#include <trellis/semirings/kit/check.hpp>
#include <trellis/total.hpp>

#include "score_range.hpp"

/// The same with a mistake: the worst of two sets of paths is the lesser, not the sum.
struct Mistaken : ScoreRange<> {
  Value plus(Value a, Value b) const { return {trellis::max(a.best, b.best), a.worst + b.worst}; }
};

int main() {
  using namespace trellis;
  const double never = -infinity<double>;
  const Table<double> unary{{0, -1}, {-2, 0}, {-1, -3}, {0, -4}};
  const Table<double> pairwise{{0, -1}, {never, 0}};
  const ArrayChain chain(unary, pairwise);

  const auto range = total(ScoreRange<>{}, chain);
  fmt::print("scores from {} to {}\n", range.worst, range.best);  // Prints: scores from -10 to -3

  const auto through = marginals(ScoreRange<>{}, chain)(1, 1);
  fmt::print("through state 1: {}\n", through.best);  // Prints: through state 1: -8

  const auto halves = total(ScoreRange<>{}, Batch(chain, {2, 2}));
  fmt::print("halves: {} and {}\n", halves[0].best, halves[1].best);  // Prints: halves: -1 and -1

  static_assert(Vectorisable<ScoreRange<>>);
  const kit::Report report = kit::check(ScoreRange<>{});
  fmt::print("{}", report.text());  // Prints: 15 of 15 checks passed

  // Prints: FAILED: zero() is the identity of plus
  // Prints: with a = one(): {0, inf} is not {0, 0}
  fmt::print("{}", kit::check_laws(Mistaken{}).text());
  return report.passed() ? 0 : 1;
}
