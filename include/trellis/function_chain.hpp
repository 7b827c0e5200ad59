#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace trellis {

/// Stands for an initial or final factor that a FunctionChain does not have.
struct Absent {};

/// A chain whose log-weights come from functions:
///
///   states          a number, or a function of the step
///   unary           (step, state)
///   pairwise        (from, to) for constant transitions, or (step, from, to)
///   initial, final  (state), or Absent
template <class States, std::invocable<std::size_t, std::size_t> Unary, class Pairwise,
          class Initial = Absent, class Final = Absent>
  requires(std::integral<States> || std::invocable<States, std::size_t>) &&
          (std::invocable<Pairwise, std::size_t, std::size_t> ||
           std::invocable<Pairwise, std::size_t, std::size_t, std::size_t>)
class FunctionChain {
  using Real = std::remove_cvref_t<std::invoke_result_t<Unary, std::size_t, std::size_t>>;
  static constexpr bool ignores_step = std::invocable<Pairwise, std::size_t, std::size_t>;

 public:
  FunctionChain(std::size_t length, States states, Unary unary, Pairwise pairwise,
                Initial initial = {}, Final final = {})
      : length_(length),
        states_(std::move(states)),
        unary_(std::move(unary)),
        pairwise_(std::move(pairwise)),
        initial_(std::move(initial)),
        final_(std::move(final)) {}

  std::size_t length() const { return length_; }
  bool constant_transitions() const { return ignores_step && std::integral<States>; }
  Real unary(std::size_t step, std::size_t state) const { return unary_(step, state); }

  std::size_t states([[maybe_unused]] std::size_t step) const {
    if constexpr (std::integral<States>) {
      return static_cast<std::size_t>(states_);
    } else {
      return states_(step);
    }
  }

  Real pairwise([[maybe_unused]] std::size_t step, std::size_t from, std::size_t to) const {
    if constexpr (ignores_step) {
      return static_cast<Real>(pairwise_(from, to));
    } else {
      return static_cast<Real>(pairwise_(step, from, to));
    }
  }

  Real initial(std::size_t state) const
    requires(!std::same_as<Initial, Absent>)
  {
    return static_cast<Real>(initial_(state));
  }

  Real final(std::size_t state) const
    requires(!std::same_as<Final, Absent>)
  {
    return static_cast<Real>(final_(state));
  }

 private:
  std::size_t length_;
  States states_;
  Unary unary_;
  Pairwise pairwise_;
  Initial initial_;
  Final final_;
};

}  // namespace trellis
