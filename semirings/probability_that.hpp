#pragma once

#include <cmath>
#include <concepts>
#include <trellis/automaton.hpp>
#include <trellis/evidence.hpp>
#include <trellis/semirings/path_score.hpp>
#include <trellis/semirings/queries.hpp>

// The posterior probability that a path is accepted by an automaton, or agrees with evidence. Each
// takes three sweeps, and throws ImpossibleSequence if the chain itself has no path.
namespace trellis {
namespace detail {

/// Divides the totals, whose exponents are exact, where their logarithms would cancel.
template <Isa isa, Chain C, class Restrict>
double log_share(const C& chain, Restrict restricted) {
  const Path best = viterbi<isa>(chain);
  require_possible<isa>(chain, best.log_probability);
  const RelativeToPath<C> relative(chain, best.states);
  const auto some = total<isa>(SumProduct<>{}, restricted(relative));
  return min(log(some / total<isa>(SumProduct<>{}, relative)), 0.0);
}

}  // namespace detail

template <Isa isa = fastest_isa, Chain C>
double log_probability_that(const C& chain, const Automaton& automaton) {
  return detail::log_share<isa>(chain,
                                [&](const auto& all) { return constrained(all, automaton); });
}

template <Isa isa = fastest_isa, Chain C>
double log_probability_that(const C& chain, const Evidence& evidence) {
  return detail::log_share<isa>(chain, [&](const auto& all) { return given(all, evidence); });
}

template <Isa isa = fastest_isa, ChainShaped C, class Condition>
  requires std::same_as<Condition, Automaton> || std::same_as<Condition, Evidence>
double probability_that(const C& chain, const Condition& condition) {
  return std::exp(log_probability_that<isa>(chain, condition));
}

}  // namespace trellis
