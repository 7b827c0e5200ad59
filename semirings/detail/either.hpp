#pragma once

#include <concepts>
#include <cstddef>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <trellis/semiring.hpp>

// Two chains over the same states, as Divergence reads them.
namespace trellis::detail {

/// A chain's log-weights, as a feature.
template <Chain C>
struct LogWeights {
  const C* chain;
  bool time_invariant = constant_transitions(*chain);

  double operator()(Site site) const {
    if (site.factor == Factor::unary) return chain->unary(site.step, site.to);
    if (site.factor == Factor::pairwise) return chain->pairwise(site.step, site.from, site.to);
    return site.factor == Factor::initial ? initial(*chain, site.to) : final(*chain, site.to);
  }
};

/// Has the log-weight 0 wherever either chain allows a factor.
template <Chain P, Chain Q>
class Either {
 public:
  /// Throws InvalidInput unless the chains have the same steps and states.
  Either(const P& p, const Q& q) : p_(p), q_(q) {
    if (p.length() != q.length()) {
      throw InvalidInput("the first chain has {} steps and the second {}; they must be equal",
                         p.length(), q.length());
    }
    for (std::size_t step = 0; step < p.length(); ++step) {
      if (p.states(step) == q.states(step)) continue;
      throw InvalidInput("step {} has {} states in the first chain and {} in the second", step,
                         p.states(step), q.states(step));
    }
  }

  std::size_t length() const { return p_.length(); }
  std::size_t states(std::size_t step) const { return p_.states(step); }
  bool constant_transitions() const {
    return trellis::constant_transitions(p_) && trellis::constant_transitions(q_);
  }
  double initial(std::size_t state) const {
    return allowed(trellis::initial(p_, state), trellis::initial(q_, state));
  }
  double final(std::size_t state) const {
    return allowed(trellis::final(p_, state), trellis::final(q_, state));
  }
  double unary(std::size_t step, std::size_t state) const {
    return allowed(p_.unary(step, state), q_.unary(step, state));
  }
  double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return allowed(p_.pairwise(step, from, to), q_.pairwise(step, from, to));
  }

  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    trellis::for_each_arc(p_, step, [&](std::size_t from, std::size_t to, double log_weight) {
      visit(from, to, allowed(log_weight, q_.pairwise(step, from, to)));
    });
    trellis::for_each_arc(q_, step, [&](std::size_t from, std::size_t to, double log_weight) {
      const double other = p_.pairwise(step, from, to);
      if (other == -infinity<double>) visit(from, to, allowed(other, log_weight));
    });
  }

 private:
  /// NaN and plus infinity pass through, for the engine to refuse.
  static double allowed(double p, double q) {
    if (!(p < infinity<double>)) return p;
    if (!(q < infinity<double>)) return q;
    return max(p, q) == -infinity<double> ? p : 0;
  }

  const P& p_;
  const Q& q_;
};

}  // namespace trellis::detail
