#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/models/hmm_chain.hpp>
#include <trellis/models/potentials.hpp>
#include <utility>
#include <variant>

namespace trellis::cli {

/// A model with its data, or arrays of log-potentials: a command need not know which.
class InputChain {
  template <class Ask>
  auto ask(Ask question) const {
    return std::visit(question, chain_);
  }

 public:
  explicit InputChain(std::variant<HmmChain, Potentials> chain) : chain_(std::move(chain)) {}

  std::size_t length() const {
    return ask([](const auto& chain) { return chain.length(); });
  }
  std::size_t states(std::size_t step) const {
    return ask([&](const auto& chain) { return chain.states(step); });
  }
  bool thread_safe() const { return true; }
  bool constant_transitions() const {
    return ask([](const auto& chain) { return chain.constant_transitions(); });
  }

  bool has_initial() const {
    return ask([](const auto& chain) { return trellis::has_initial(chain); });
  }
  double initial(std::size_t state) const {
    return ask([&](const auto& chain) { return trellis::initial(chain, state); });
  }
  bool has_final() const {
    return ask([](const auto& chain) { return trellis::has_final(chain); });
  }
  double final(std::size_t state) const {
    return ask([&](const auto& chain) { return trellis::final(chain, state); });
  }

  double unary(std::size_t step, std::size_t state) const {
    return ask([&](const auto& chain) { return chain.unary(step, state); });
  }
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    ask([&](const auto& chain) { chain.fill_unary(steps, block); });
  }

  double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return ask([&](const auto& chain) { return chain.pairwise(step, from, to); });
  }
  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    ask([&](const auto& chain) { chain.for_each_arc(step, visit); });
  }

 private:
  std::variant<HmmChain, Potentials> chain_;
};

}  // namespace trellis::cli
