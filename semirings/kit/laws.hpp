#pragma once

#include <cmath>
#include <trellis/detail/seams.hpp>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/parts.hpp>
#include <trellis/semirings/kit/samples.hpp>

// The laws, and what each declared property and hook promises.
namespace trellis::kit::detail {

template <Semiring S>
void check_axioms(Trial<S>& trial) {
  using V = const ValueOf<S>&;
  const Subject<S>& s = trial.subject;
  const ValueOf<S> zero = s.semiring.zero();
  const ValueOf<S> one = s.semiring.one();
  trial.record("zero() and one() differ", unless(!s.close(zero, one), "they compare as equal"));
  trial.record("lift(-infinity) is zero()",
               s.differ(lift(s.semiring, -infinity<RealOf<S>>, {}), zero));
  trial.for_all("zero() is the identity of plus",
                [&](V a) { return s.differ(s.plus(zero, a), a); });
  trial.for_all("one() is the identity of times", [&](V a) {
    const Outcome left = s.differ(s.times(one, a), a);
    return left ? left : s.differ(s.times(a, one), a);
  });
  trial.for_all("zero() times anything is zero()", [&](V a) {
    const Outcome left = s.differ(s.times(zero, a), zero);
    return left ? left : s.differ(s.times(a, zero), zero);
  });
  trial.for_all("plus is commutative",
                [&](V a, V b) { return s.differ(s.plus(a, b), s.plus(b, a)); });
  trial.for_all("plus is associative", [&](V a, V b, V c) {
    return s.differ(s.plus(s.plus(a, b), c), s.plus(a, s.plus(b, c)));
  });
  trial.for_all("times is associative", [&](V a, V b, V c) {
    return s.differ(s.times(s.times(a, b), c), s.times(a, s.times(b, c)));
  });
  trial.for_all("times distributes from the left: a (b + c) = a b + a c", [&](V a, V b, V c) {
    return s.differ(s.times(a, s.plus(b, c)), s.plus(s.times(a, b), s.times(a, c)));
  });
  trial.for_all("times distributes from the right: (a + b) c = a c + b c", [&](V a, V b, V c) {
    return s.differ(s.times(s.plus(a, b), c), s.plus(s.times(a, c), s.times(b, c)));
  });
}

template <Semiring S>
Outcome depends_on_step(const Trial<S>& trial) {
  const Subject<S>& s = trial.subject;
  for (const Lifting& factor : trial.samples.factors) {
    Lifting moved = factor;
    moved.site.step = 1 - factor.site.step;
    if (factor.site.factor != Factor::pairwise && factor.site.factor != Factor::final) continue;
    const auto log_weight = static_cast<RealOf<S>>(factor.log_weight);
    const Outcome failure = s.differ(lift(s.semiring, log_weight, factor.site),
                                     lift(s.semiring, log_weight, moved.site));
    if (failure) return factor.text(true) + " against " + moved.text(true) + ": " + *failure;
  }
  return std::nullopt;
}

template <Semiring S>
void check_properties(Trial<S>& trial) {
  using V = const ValueOf<S>&;
  const Subject<S>& s = trial.subject;
  if constexpr (Commutative<S>) {
    trial.for_all("commutative: a b = b a",
                  [&](V a, V b) { return s.differ(s.times(a, b), s.times(b, a)); });
  }
  if constexpr (Selective<S>) {
    trial.for_all("selective: a + b is a or b", [&](V a, V b) {
      const ValueOf<S> sum = s.plus(a, b);
      return s.same(sum, a) || s.same(sum, b) ? Outcome() : "it is " + s.show(sum);
    });
  }
  if constexpr (StrictlyMonotone<S>) {
    // Distributivity already keeps the order; what is left is that no two values merge.
    trial.for_all("strictly_monotone: a c and b c differ if a and b do", [&](V a, V b, V c) {
      if (s.close(a, b) || s.same(c, s.semiring.zero())) return Outcome();
      return unless(!s.same(s.times(a, c), s.times(b, c)) && !s.same(s.times(c, a), s.times(c, b)),
                    "the products are equal");
    });
  }
  if constexpr (LiftsWithSite<S>) {
    if (time_invariant(s.semiring) && s.options.most_steps > 2) {
      trial.record("time_invariant: only unary factors depend on the step", depends_on_step(trial));
    }
  }
}

template <Rescalable S>
void check_rescaling(Trial<S>& trial) {
  using V = const ValueOf<S>&;
  using trellis::detail::scale_of;
  const Subject<S>& s = trial.subject;
  const S& ring = s.semiring;
  const auto nothing = [&](V a) { return trellis::detail::is_zero(ring, a); };
  trial.record("level is minus infinity for zero() and finite for one()",
               unless(nothing(ring.zero()) && std::isfinite(ring.level(ring.one())), "it is not"));
  trial.for_all("level is minus infinity only for a zero", [&](V a) {
    return unless(!nothing(a) || s.close(s.plus(a, ring.one()), ring.one()),
                  "it changes one() when added to it");
  });
  trial.for_all("level is near 0 once a value's scale is divided out", [&](V a) {
    return unless(nothing(a) || abs(ring.level(ring.divide(a, scale_of(ring, a)))) < 16,
                  "it is not");
  });
  trial.for_all("divide undoes times by the scale of b, on either side", [&](V a, V b) {
    if (nothing(b)) return Outcome();
    const ValueOf<S> scale = scale_of(ring, b);
    const Outcome right = s.differ(ring.divide(s.times(a, scale), scale), a);
    return right ? right : s.differ(ring.divide(s.times(scale, a), scale), a);
  });
  if constexpr (trellis::detail::Cuttable<S>) {
    trial.for_all("divide undoes times by b, as cutting a long chain needs", [&](V a, V b) {
      return nothing(b) ? Outcome() : s.differ(ring.divide(s.times(a, b), b), a);
    });
  }
}

template <Linearisable S>
void check_linear(Trial<S>& trial) {
  using V = const ValueOf<S>&;
  using Real = RealOf<S>;
  const Subject<S>& s = trial.subject;
  const S& ring = s.semiring;
  const auto linear = ring.linear();
  const auto level = [&](V a) { return trellis::detail::or_zero<Real>(ring.level(a)); };
  trial.for_all("linear: size shows underflow", [&](V a) {
    const Real size = linear.size(ring.lower(a, level(a)));
    const Real lost = linear.size(ring.lower(a, level(a) + 4000));
    const bool nothing = trellis::detail::is_zero(ring, a);
    return unless(lost == 0 && (nothing ? size == 0 : size > 1e-3 && size < 1e3), "it does not");
  });
  trial.for_all("linear: lower, multiply_add and raise give a b + c", [&](V a, V b, V c) {
    const Real both = level(a) + level(b);
    const auto sum =
        multiply_add(linear, ring.lower(a, level(a)), ring.lower(b, level(b)), ring.lower(c, both));
    // The engine never lowers what would overflow, and redoes what comes near underflow.
    if (ring.level(c) > both + 30 || linear.size(sum) < 1e-9) return Outcome();
    return s.differ(ring.raise(sum, both), s.plus(s.times(a, b), c));
  });
}

template <Linearisable S>
Outcome lifts_lowered_wrongly(const Trial<S>& trial) {
  const S& ring = trial.subject.semiring;
  for (const Lifting& factor : trial.samples.factors) {
    const auto log_weight = static_cast<RealOf<S>>(std::fmod(factor.log_weight, 16));
    const Outcome failure =
        trial.subject.differ(ring.raise(ring.lift_lowered(log_weight), 0), ring.lift(log_weight));
    if (failure) return fmt::format("with w = {}: {}", log_weight, *failure);
  }
  return std::nullopt;
}

template <Semiring S>
void check_hooks(Trial<S>& trial) {
  using V = const ValueOf<S>&;
  const Subject<S>& s = trial.subject;
  if constexpr (requires(V a) { s.semiring.multiply_add(a, a, ValueOf<S>(a)); }) {
    trial.for_all("multiply_add gives a b + c", [&](V a, V b, V c) {
      return s.differ(multiply_add(s.semiring, a, b, c), s.plus(c, s.times(a, b)));
    });
  }
  if constexpr (Rescalable<S>) check_rescaling(trial);
  if constexpr (Linearisable<S>) check_linear(trial);
  if constexpr (Linearisable<S> && requires(RealOf<S> w) { s.semiring.lift_lowered(w); }) {
    trial.record("lift_lowered(w) is lower(lift(w), 0)", lifts_lowered_wrongly(trial));
  }
}

}  // namespace trellis::kit::detail
