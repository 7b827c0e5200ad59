#pragma once

#include <trellis/errors.hpp>
#include <trellis/isa.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/kit/laws.hpp>
#include <trellis/semirings/kit/options.hpp>
#include <trellis/semirings/kit/report.hpp>
#include <trellis/semirings/kit/routes.hpp>

// The conformance kit. It needs no test framework: assert `passed()` on the report in any.
namespace trellis::kit {
namespace detail {

template <Semiring S>
Trial<S> check_algebra(const S& semiring, const Options<S>& options, Report& report) {
  if (!Subject<S>::comparable && !options.close) {
    throw InvalidInput("the kit cannot compare this semiring's values; set the option `close`");
  }
  if (options.most_steps == 0 || options.most_states == 0) {
    throw InvalidInput("the options `most_steps` and `most_states` must be at least 1");
  }
  Trial<S> trial{{semiring, options}, report};
  check_axioms(trial);
  check_properties(trial);
  check_hooks(trial);
  return trial;
}

}  // namespace detail

/// Checks the laws, and every property and hook that the semiring declares, on generated values.
template <Semiring S>
Report check_laws(const S& semiring, const Options<S>& options = {}) {
  Report report;
  detail::check_algebra(semiring, options, report);
  return report;
}

/// The same, and then the engine against enumeration and, if the semiring runs in lanes, the
/// instruction set `isa` against the scalar route on single chains and ragged batches.
template <Isa isa = native_isa, Semiring S>
  requires(isa != Isa::dispatched)
Report check(const S& semiring, const Options<S>& options = {}) {
  Report report;
  auto trial = detail::check_algebra(semiring, options, report);
  detail::check_routes<isa>(trial);
  return report;
}

}  // namespace trellis::kit
