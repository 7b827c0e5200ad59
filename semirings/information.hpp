#pragma once

#include <trellis/semirings/detail/either.hpp>
#include <trellis/semirings/divergence.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/semirings/renyi.hpp>
#include <trellis/total.hpp>

// Measures of the posterior over paths, in nats and in memory independent of T. Each throws
// ImpossibleSequence if its first chain has no path.
namespace trellis {

/// Order 0 is the logarithm of the number of feasible paths, 1 is `entropy`, and high orders tend
/// to minus the log-posterior of the best path. Throws InvalidInput unless it is from 0 to 1e9.
template <Isa isa = fastest_isa, Chain C>
double renyi_entropy(const C& chain, double order) {
  if (order == 1) return entropy<isa>(chain);
  const Renyi<> semiring(order);
  const auto value = total<isa>(semiring, chain);
  require_possible<isa>(chain, value.log_weight);
  return semiring.entropy(value);
}

/// The mean, over paths drawn from p, of log p(path) - log q(path): plus infinity if q forbids a
/// path that p allows. Throws InvalidInput unless the chains have the same steps and states.
template <Isa isa = fastest_isa, Chain P, Chain Q>
double kl_divergence(const P& p, const Q& q) {
  const detail::Either either(p, q);
  const Divergence<> semiring{detail::LogWeights<P>{&p}, detail::LogWeights<Q>{&q}};
  const auto value = total<isa>(semiring, either);
  require_possible<isa>(p, log(value.p));
  return max(0.0, value.divergence());  // Rounding can take a zero just below.
}

/// The mean, over paths drawn from p, of -log q(path).
template <Isa isa = fastest_isa, Chain P, Chain Q>
double cross_entropy(const P& p, const Q& q) {
  return kl_divergence<isa>(p, q) + entropy<isa>(p);
}

}  // namespace trellis
