#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <trellis/semiring.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

// Additive features of a path: each gives a number for a factor's Site, or a std::array or
// std::vector of numbers, and a path has their sum. Any function of the Site will do. A member
// `time_invariant` promises that only unary factors depend on the step, and saves much time.
namespace trellis {

template <class F>
concept ScalarFeature = std::is_invocable_r_v<double, const F&, Site>;

namespace detail {

template <std::invocable<Site> F>
constexpr bool ignores_step(const F& feature) {
  if constexpr (requires { bool{feature.time_invariant}; }) return feature.time_invariant;
  return false;
}

}  // namespace detail

/// How many times a path changes state.
struct Switches {
  static constexpr bool time_invariant = true;
  double operator()(Site site) const { return site.from != site.to ? 1 : 0; }
};

/// How many steps a path spends in one state.
struct Visits {
  static constexpr bool time_invariant = true;
  std::size_t state;
  double operator()(Site site) const {
    return site.factor == Factor::unary && site.to == state ? 1 : 0;
  }
};

/// How many times a path makes one move.
struct Moves {
  static constexpr bool time_invariant = true;
  std::size_t from;
  std::size_t to;
  double operator()(Site site) const {
    return site.factor == Factor::pairwise && site.from == from && site.to == to ? 1 : 0;
  }
};

/// Several features as one that gives an array.
template <ScalarFeature... Each>
class Features {
 public:
  explicit Features(Each... each)
      : time_invariant((detail::ignores_step(each) && ...)), each_(std::move(each)...) {}

  std::array<double, sizeof...(Each)> operator()(Site site) const {
    return std::apply(
        [&](const Each&... each) { return std::array{static_cast<double>(each(site))...}; }, each_);
  }

  bool time_invariant;

 private:
  std::tuple<Each...> each_;
};

/// A feature chosen at run time, so that one compiled sweep serves them all.
class AnyFeature {
 public:
  template <class F>
    requires(!std::same_as<F, AnyFeature>) && ScalarFeature<F>
  AnyFeature(F feature)
      : time_invariant(detail::ignores_step(feature)), feature_(std::move(feature)) {}

  double operator()(Site site) const { return feature_(site); }

  bool time_invariant;

 private:
  std::function<double(Site)> feature_;
};

}  // namespace trellis
