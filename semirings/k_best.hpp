#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/parts.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/trail.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// The k best paths and their scores in the semiring Base, best first. Tied paths are separate
/// entries, in no promised order. The query `k_best` turns them into Paths.
template <Semiring Base = MaxPlus<>>
struct KBest {
  static constexpr bool base_ranks = StrictlyMonotone<Base>;
  static_assert(base_ranks,
                "the base of k-best must be selective and strictly_monotone, or the best paths "
                "need not extend the best beginnings");

  struct Entry {
    ValueOf<Base> score;
    Trail trail;
  };
  using Value = std::vector<Entry>;
  using LogWeight = RealOf<Base>;

  std::size_t k = 1;
  Base base{};
  bool time_invariant = trellis::time_invariant(base);

  Value zero() const { return {}; }
  Value one() const { return {{base.one(), {}}}; }

  Value plus(Value a, Value b) const {
    Value merged;
    merged.reserve(a.size() + b.size());
    std::merge(std::move_iterator(a.begin()), std::move_iterator(a.end()),
               std::move_iterator(b.begin()), std::move_iterator(b.end()),
               std::back_inserter(merged),
               [&](const Entry& x, const Entry& y) { return beats(x.score, y.score); });
    merged.resize(std::min(merged.size(), k));
    return merged;
  }

  Value times(const Value& a, const Value& b) const { return multiply_add(a, b, {}); }

  /// Builds only the entries that can make the list.
  Value multiply_add(const Value& a, const Value& b, Value best) const {
    for (std::size_t j = 0; j < b.size(); ++j) {
      Value extended;
      // The pair (i, j) is no better than the (i + 1) (j + 1) - 1 pairs before it.
      const std::size_t most = std::min(a.size(), k / (j + 1));
      for (std::size_t i = 0; i < most; ++i) {
        ValueOf<Base> score = base.times(a[i].score, b[j].score);
        if (best.size() + i >= k && !beats(score, best[k - 1 - i].score)) break;
        extended.reserve(most);
        extended.push_back({std::move(score), a[i].trail + b[j].trail});
      }
      if (extended.empty()) break;
      best = best.empty() ? std::move(extended) : plus(std::move(best), std::move(extended));
    }
    return best;
  }

  Value lift(LogWeight log_weight, Site site) const {
    const ValueOf<Base> score = trellis::lift(base, log_weight, site);
    if (detail::is_zero(base, score)) return {};
    return {{score, site.factor == Factor::unary ? Trail(static_cast<State>(site.to)) : Trail()}};
  }

  LogWeight level(const Value& a) const
    requires Rescalable<Base>
  {
    return a.empty() ? -infinity<LogWeight> : base.level(a.front().score);
  }
  Value scale_of(const Value& a) const
    requires Rescalable<Base>
  {
    return a.empty() ? one() : Value{{detail::scale_of(base, a.front().score), {}}};
  }
  Value divide(Value a, const Value& scale) const
    requires Rescalable<Base>
  {
    for (Entry& entry : a) entry.score = base.divide(entry.score, scale.front().score);
    return a;
  }
  /// The scores alone, as the laws hold up to the choice among ties.
  std::vector<double> coordinates(const Value& a) const
    requires detail::HasCoordinates<Base>
  {
    std::vector<double> numbers;
    for (const Entry& entry : a) detail::append_coordinates(numbers, base, entry.score);
    return numbers;
  }

 private:
  bool beats(const ValueOf<Base>& a, const ValueOf<Base>& b) const {
    return !detail::same_value<Base>(base.plus(a, b), b);
  }
};
static_assert(Rescalable<KBest<>>);

template <Semiring Base = MaxPlus<>>
KBest(std::size_t, Base = {}) -> KBest<Base>;

}  // namespace trellis
