#pragma once

#include <array>
#include <numbers>
#include <trellis/semiring.hpp>
#include <trellis/semirings/detail/parts.hpp>
#include <trellis/semirings/detail/share.hpp>
#include <trellis/semirings/features.hpp>
#include <trellis/semirings/scaled.hpp>

namespace trellis {

/// The Kullback-Leibler divergence of the posterior q from the posterior p, in nats. Each factor
/// has the swept chain's log-weight plus `log_p(site)` under p, and plus `log_q(site)` under q.
/// `kl_divergence` sets this up for two chains.
///
/// Values carry the divergence itself, as Entropy's do the entropy. Only powers of two are divided
/// out of them, so it does not declare that it commutes, which would have long chains cut.
template <Number Real = double>
struct Divergence {
  struct Value {
    Scaled<Real> p;
    Scaled<Real> q;
    /// The divergence less log(q.mantissa / p.mantissa), which spares every step two logs.
    Real rest;
    /// The most factors that q forbids on a path that p allows: minus infinity without such a path.
    Real barred;

    Real divergence() const {
      return barred > 0 ? infinity<Real> : rest + log(q.mantissa / p.mantissa);
    }
  };

  AnyFeature log_p;
  AnyFeature log_q;
  bool time_invariant = log_p.time_invariant && log_q.time_invariant;

  template <Number N>
  Divergence<N> rebind() const {
    return {log_p, log_q};
  }

  Value zero() const { return {Scaled<Real>::zero(), Scaled<Real>::zero(), 0, -infinity<Real>}; }
  Value one() const { return {Scaled<Real>::one(), Scaled<Real>::one(), 0, 0}; }
  Value plus(const Value& a, const Value& b) const {
    Value sum{a.p + b.p, a.q + b.q, 0, max(a.barred, b.barred)};
    const auto part = [&](const Value& x) {
      return detail::share_of(x.p, sum.p) * (x.rest + shift(sum, x.p.exponent, x.q.exponent));
    };
    sum.rest = part(a) + part(b);
    return sum;
  }
  Value times(const Value& a, const Value& b) const {
    Value both{a.p * b.p, a.q * b.q, a.rest + b.rest, a.barred + b.barred};
    both.rest += shift(both, a.p.exponent + b.p.exponent, a.q.exponent + b.q.exponent);
    return both;
  }
  Value lift(Real log_weight, Site site) const {
    const auto p = static_cast<Real>(log_weight + log_p(site));
    const auto q = static_cast<Real>(log_weight + log_q(site));
    const Real barred = q == -infinity<Real> ? 1 : 0;
    return {Scaled<Real>::from_log(p), Scaled<Real>::from_log(q),
            detail::reduce(p).remainder - detail::reduce(q).remainder,
            p == -infinity<Real> ? p : barred};
  }

  Real level(const Value& a) const { return detail::joint_level(a.p.exponent, a.q.exponent); }
  Value scale_of(const Value& a) const {
    return {{1, detail::or_zero(a.p.exponent)}, {1, detail::or_zero(a.q.exponent)}, 0, 0};
  }
  Value divide(Value a, const Value& scale) const {
    a.p.exponent -= scale.p.exponent;
    a.q.exponent -= scale.q.exponent;
    return a;
  }
  std::array<double, 4> coordinates(const Value& a) const {
    return {log(a.p), log(a.q), a.barred == 0 ? a.divergence() : 0, a.barred};
  }

 private:
  /// What a rest gains when its weights' exponents change from those given to those of `to`.
  static Real shift(const Value& to, Real p_exponent, Real q_exponent) {
    const auto gap = [](Real after, Real before) {
      return select(before > -infinity<Real>, after - before, Real(0));
    };
    return (gap(to.q.exponent, q_exponent) - gap(to.p.exponent, p_exponent)) *
           std::numbers::ln2_v<Scalar<Real>>;
  }
};
static_assert(Rescalable<Divergence<>>);

}  // namespace trellis
