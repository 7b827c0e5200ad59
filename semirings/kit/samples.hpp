#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <trellis/semiring.hpp>
#include <trellis/semirings/kit/options.hpp>
#include <trellis/semirings/kit/report.hpp>
#include <utility>
#include <vector>

// Generated values, and the search among them for the simplest counterexample.
namespace trellis::kit::detail {

/// A counterexample, or nothing.
using Outcome = std::optional<std::string>;

struct Lifting {
  double log_weight;
  Site site;

  std::string text(bool with_site) const {
    constexpr std::array factors{"initial", "unary", "pairwise", "final"};
    if (!with_site) return fmt::format("lift({})", log_weight);
    return fmt::format("lift({}, {{{}, {}, {}, {}}})", log_weight,
                       factors[static_cast<std::size_t>(site.factor)], site.step, site.from,
                       site.to);
  }
};

/// Small whole numbers first. The rest are multiples of 1/64, so that their sums are exact.
inline std::vector<Lifting> liftings(std::uint64_t seed, double spread, std::size_t steps,
                                     std::size_t states) {
  std::mt19937_64 random(seed);
  const auto drawn = [&] {
    return std::round(spread * (static_cast<double>(random() % 2001) - 1000) * 0.064) / 64;
  };
  constexpr std::array factors{Factor::unary,    Factor::pairwise, Factor::unary,
                               Factor::pairwise, Factor::initial,  Factor::final};
  std::vector<Lifting> all;
  for (const double log_weight : {1.0, -1.0, 0.0, 2.0, 1.0, drawn(), drawn(), drawn(), drawn()}) {
    const Factor factor = steps > 1 ? factors[all.size() % factors.size()] : Factor::unary;
    const std::size_t from = random() % std::min<std::size_t>(states, 3);
    const std::size_t to = factor == Factor::pairwise ? (from + 1) % states : from;
    const std::size_t step = factor == Factor::initial || steps < 3 ? 0 : random() % 2;
    all.push_back({log_weight, {factor, step, from, to}});
  }
  return all;
}

/// Values that a sweep could meet, the simplest first, each with the expression that makes it.
template <Semiring S>
struct Samples {
  std::vector<Lifting> factors;
  std::vector<ValueOf<S>> values;
  std::vector<std::string> names;

  explicit Samples(const Subject<S>& subject)
      : factors(liftings(subject.options.seed, subject.options.spread, subject.options.most_steps,
                         subject.options.most_states)) {
    add(subject.semiring.zero(), "zero()");
    add(subject.semiring.one(), "one()");
    for (const Lifting& factor : factors) {
      add(lift(subject.semiring, static_cast<RealOf<S>>(factor.log_weight), factor.site),
          factor.text(LiftsWithSite<S>));
    }
    std::mt19937_64 random(subject.options.seed);
    for (std::size_t i = 0; i < 9; ++i) {
      const std::size_t a = values.size() - 1 - (random() % 3);
      const std::size_t b = 1 + (random() % (factors.size() + 1));
      const bool sum = i % 3 != 2;
      add(sum ? subject.plus(values[a], values[b]) : subject.times(values[a], values[b]),
          fmt::format("{}({}, {})", sum ? "plus" : "times", names[a], names[b]));
    }
  }

  void add(ValueOf<S> value, std::string name) {
    values.push_back(std::move(value));
    names.push_back(std::move(name));
  }
};

using Indices = std::array<std::size_t, 3>;

/// Tries every choice of `arity` samples, those among the earliest samples first.
inline Outcome search(const std::vector<std::string>& names, std::size_t arity,
                      const std::function<Outcome(Indices)>& test) {
  for (std::size_t count = 1; count <= names.size(); ++count) {
    const std::size_t choices = count * (arity > 1 ? count : 1) * (arity > 2 ? count : 1);
    for (std::size_t choice = 0; choice < choices; ++choice) {
      const Indices chosen{choice % count, choice / count % count, choice / count / count};
      if (std::ranges::max(chosen) + 1 < count) continue;
      const Outcome failure = test(chosen);
      if (!failure) continue;
      std::string text = "with ";
      for (std::size_t i = 0; i < arity; ++i) {
        text += fmt::format("{}{} = {}", i > 0 ? ", " : "", "abc"[i], names[chosen[i]]);
      }
      return text + ": " + *failure;
    }
  }
  return std::nullopt;
}

/// Puts claims about one, two or three values to the test, and keeps the findings.
template <Semiring S>
struct Trial {
  using V = const ValueOf<S>&;
  Subject<S> subject;
  Report& report;
  Samples<S> samples{subject};

  void record(std::string claim, Outcome outcome) {
    report.findings.push_back({std::move(claim), std::move(outcome)});
  }

  template <class Test>
  void for_all(const char* claim, Test test) {
    constexpr std::size_t arity =
        std::invocable<Test, V> ? 1 : (std::invocable<Test, V, V> ? 2 : 3);
    const auto& values = samples.values;
    record(claim, search(samples.names, arity, [&](Indices i) -> Outcome {
             if constexpr (arity == 1) return test(values[i[0]]);
             if constexpr (arity == 2) return test(values[i[0]], values[i[1]]);
             if constexpr (arity == 3) return test(values[i[0]], values[i[1]], values[i[2]]);
           }));
  }
};

inline Outcome unless(bool holds, const char* complaint) {
  return holds ? std::nullopt : Outcome(complaint);
}

}  // namespace trellis::kit::detail
