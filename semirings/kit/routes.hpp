#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <string>
#include <trellis/batch.hpp>
#include <trellis/detail/pack.hpp>
#include <trellis/semirings/kit/enumerate.hpp>
#include <trellis/semirings/kit/random_chain.hpp>
#include <trellis/semirings/kit/samples.hpp>
#include <trellis/total.hpp>
#include <vector>

// The engine against enumeration, and the SIMD route against the scalar one.
namespace trellis::kit::detail {

/// A random chain, and the lengths of the sequences that it is split into.
struct Case {
  std::uint64_t seed;
  ChainShape shape;
  std::vector<std::size_t> lengths;

  std::string text(std::size_t sequence) const {
    const StepRange steps = steps_of(sequence);
    return fmt::format(
        "on steps {} to {} of RandomChain({}, {{.steps = {}, .states = {}, .forbidden_share = {}, "
        ".spread = {}, .ties = {}, .time_varying = {}, .varying_states = {}, .boundaries = {}}})",
        steps.first, steps.end - 1, seed, shape.steps, shape.states, shape.forbidden_share,
        shape.spread, shape.ties, shape.time_varying, shape.varying_states, shape.boundaries);
  }

  StepRange steps_of(std::size_t sequence) const {
    const std::size_t first = std::accumulate(lengths.data(), &lengths[sequence], std::size_t{0});
    return {first, first + lengths[sequence]};
  }
};

/// Makes the cases, the smallest first, leaving out those beyond the bounds.
struct Cases {
  std::uint64_t seed;
  double spread;
  std::size_t most_steps;
  std::size_t most_states;

  /// With numbers of states on both sides of every register width.
  std::vector<Case> enumerable() const {
    constexpr std::array<std::array<std::size_t, 2>, 10> sizes{
        {{1, 1}, {2, 1}, {1, 2}, {2, 2}, {6, 2}, {4, 3}, {3, 5}, {2, 9}, {2, 17}, {70, 1}}};
    std::vector<Case> all;
    for (const auto& [steps, states] : sizes) {
      const double forbidden = states > 1 ? 0.25 : 0;
      add(all, {steps}, {.states = states, .boundaries = false});
      add(all, {steps}, {.states = states, .forbidden_share = forbidden, .ties = true});
      add(all, {steps}, {.states = states, .forbidden_share = forbidden, .time_varying = true});
      add(all, {steps}, {.states = states, .time_varying = true, .varying_states = true});
    }
    return all;
  }

  /// Enough sequences of unequal lengths to fill the widest register twice, some impossible.
  std::vector<Case> ragged() const {
    std::vector<std::size_t> lengths(35);
    for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = 1 + ((i * 5) % 9);
    std::vector<Case> all;
    for (const std::size_t states : {1U, 2U, 3U, 9U}) {
      add(all, lengths, {.states = states});
      add(all, lengths, {.states = states, .forbidden_share = 0.2, .boundaries = false});
    }
    return all;
  }

  /// Long enough to be cut into pieces for the widest register.
  std::vector<Case> long_ones() const {
    std::vector<Case> all;
    add(all, {std::min<std::size_t>(most_steps, 4000)}, {.states = 3});
    add(all, {std::min<std::size_t>(most_steps, 4000)}, {.states = 9, .forbidden_share = 0.1});
    return all;
  }

  void add(std::vector<Case>& all, std::vector<std::size_t> lengths, ChainShape shape) const {
    if (std::ranges::max(lengths) > most_steps || shape.states > most_states) return;
    shape.steps = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
    shape.spread = spread;
    all.push_back({(seed * 100) + all.size(), shape, std::move(lengths)});
  }
};

template <Semiring S>
using Totals = std::vector<ValueOf<S>> (*)(const S&, const Batch<RandomChain<RealOf<S>>>&);

template <Isa isa, Semiring S>
std::vector<ValueOf<S>> by_engine(const S& semiring, const Batch<RandomChain<RealOf<S>>>& batch) {
  return total<isa>(semiring, batch);
}

template <Semiring S>
std::vector<ValueOf<S>> by_enumeration(const S& semiring,
                                       const Batch<RandomChain<RealOf<S>>>& batch) {
  return {enumerate_paths(semiring, batch.chain())};
}

template <Semiring S>
Outcome compare(const Subject<S>& s, const std::vector<Case>& cases, Totals<S> find,
                Totals<S> reference) {
  for (const Case& each : cases) {
    const Batch batch(RandomChain<RealOf<S>>(each.seed, each.shape), each.lengths);
    const auto found = find(s.semiring, batch);
    const auto wanted = reference(s.semiring, batch);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Outcome failure = s.differ(found[i], wanted[i]);
      if (failure) return each.text(i) + ": " + *failure;
    }
  }
  return std::nullopt;
}

/// Puts the operands in the last lane, and other samples in the lanes beside them.
template <Isa isa, Vectorisable<isa> S>
void check_lanes(Trial<S>& trial) {
  using V = const ValueOf<S>&;
  using N = Lanes<RealOf<S>, isa>;
  constexpr std::size_t last = width_of<N> - 1;
  const Subject<S>& s = trial.subject;
  const auto packed = rebind<N>(s.semiring);
  std::size_t turn = 0;
  const auto pack = [&](V value) {
    ValueOf<Rebound<S, N>> lanes = packed.zero();
    const auto& others = trial.samples.values;
    for (std::size_t lane = 0; lane < last; ++lane) {
      trellis::detail::set_lane<N, ValueOf<S>>(lanes, lane, others[(turn += 7) % others.size()]);
    }
    trellis::detail::set_lane<N>(lanes, last, value);
    return lanes;
  };
  const auto unpack = [](const ValueOf<Rebound<S, N>>& lanes) {
    return trellis::detail::lane_of<N, ValueOf<S>>(lanes, last);
  };
  trial.for_all("SIMD: plus in one lane ignores the others", [&](V a, V b) {
    return s.differ(unpack(packed.plus(pack(a), pack(b))), s.plus(a, b));
  });
  trial.for_all("SIMD: times in one lane ignores the others", [&](V a, V b) {
    return s.differ(unpack(packed.times(pack(a), pack(b))), s.times(a, b));
  });
}

template <Isa isa, Semiring S>
void check_routes(Trial<S>& trial) {
  const Subject<S>& s = trial.subject;
  const Cases cases{s.options.seed, s.options.spread, s.options.most_steps, s.options.most_states};
  const Totals<S> scalar = by_engine<Isa::scalar, S>;
  trial.record("the engine agrees with enumerating the paths",
               compare<S>(s, cases.enumerable(), scalar, by_enumeration<S>));
  if constexpr (Vectorisable<S, isa>) {
    const Totals<S> simd = by_engine<isa, S>;
    check_lanes<isa>(trial);
    trial.record("SIMD: states in lanes agree with the scalar route",
                 compare<S>(s, cases.enumerable(), simd, scalar));
    trial.record("SIMD: sequences in lanes agree with the scalar route",
                 compare<S>(s, cases.ragged(), simd, scalar));
    if constexpr (Rescalable<S>) {
      trial.record("SIMD: a long chain agrees with the scalar route",
                   compare<S>(s, cases.long_ones(), simd, scalar));
    }
  }
}

}  // namespace trellis::kit::detail
