#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <trellis/semiring.hpp>
#include <trellis/semirings/trail.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// The k best paths and their scores, best first. Tied paths are separate entries.
template <std::floating_point Real = double>
struct KBest {
  struct Entry {
    Real score;
    Trail trail;
  };
  using Value = std::vector<Entry>;
  static constexpr bool time_invariant = true;

  std::size_t k;

  Value zero() const { return {}; }
  Value one() const { return {{0, {}}}; }

  Value plus(Value a, Value b) const {
    Value merged;
    merged.reserve(a.size() + b.size());
    std::merge(std::move_iterator(a.begin()), std::move_iterator(a.end()),
               std::move_iterator(b.begin()), std::move_iterator(b.end()),
               std::back_inserter(merged),
               [](const Entry& x, const Entry& y) { return x.score > y.score; });
    merged.resize(std::min(merged.size(), k));
    return merged;
  }

  Value times(const Value& a, const Value& b) const {
    Value best;
    for (std::size_t j = 0; j < b.size(); ++j) {
      // The pair (i, j) is no better than the (i + 1) (j + 1) - 1 pairs before it.
      Value extended(std::min(a.size(), k / (j + 1)));
      for (std::size_t i = 0; i < extended.size(); ++i) {
        extended[i] = {a[i].score + b[j].score, a[i].trail + b[j].trail};
      }
      best = j == 0 ? std::move(extended) : plus(std::move(best), std::move(extended));
    }
    return best;
  }

  Value lift(Real log_weight, Site site) const {
    return {
        {log_weight, site.factor == Factor::unary ? Trail(static_cast<State>(site.to)) : Trail()}};
  }

  Real level(const Value& a) const { return a.empty() ? -infinity<Real> : a.front().score; }
  Value scale_of(const Value& a) const { return {{level(a), {}}}; }
  Value divide(Value a, const Value& scale) const {
    for (Entry& entry : a) entry.score -= level(scale);
    return a;
  }
};
static_assert(Rescalable<KBest<>>);

}  // namespace trellis
