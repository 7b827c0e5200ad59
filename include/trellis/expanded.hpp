#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/adaptor.hpp>
#include <trellis/detail/expansion.hpp>
#include <trellis/errors.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// A chain whose states also remember something of the path so far, made by `constrained` and
/// `higher_order`. Each original path that is allowed is exactly one of its paths.
template <ChainHolder C>
class Expanded : public Adaptor<C> {
 public:
  using typename Adaptor<C>::Real;

  Expanded(C chain, detail::Expansion expansion)
      : Adaptor<C>(std::forward<C>(chain)), expansion_(std::move(expansion)) {}

  /// The original state, path or probabilities that these stand for.
  State original(std::size_t state) const { return expansion_.pairs[state].first; }
  std::vector<State> original_path(std::span<const State> states) const {
    std::vector<State> path;
    path.reserve(states.size());
    for (const State state : states) path.push_back(expansion_.pairs.at(state).first);
    return path;
  }
  Table<Real> original_probabilities(const Table<Real>& probabilities) const {
    Table<Real> sums(probabilities.rows(), symbols());
    for (std::size_t step = 0; step < sums.rows(); ++step) {
      for (std::size_t state = 0; state < probabilities.columns(); ++state) {
        sums(step, expansion_.pairs.at(state).first) += probabilities(step, state);
      }
    }
    return sums;
  }

  std::size_t states(std::size_t step) const {
    const std::size_t count = this->base().states(step);
    if (count > symbols()) {
      throw InvalidInput("step {} has {} states, but only {} were expanded", step, count,
                         symbols());
    }
    return expansion_.first[count];
  }

  bool restricts_ends() const { return true; }
  Real initial(std::size_t state) const {
    if (move(expansion_.machine.start, state) == nullptr) return -infinity<Real>;
    return Adaptor<C>::initial(original(state));
  }

  Real final(std::size_t state) const {
    if (!expansion_.machine.accepting[memory(state)]) return -infinity<Real>;
    return Adaptor<C>::final(original(state));
  }

  Real unary(std::size_t step, std::size_t state) const {
    return this->base().unary(step, original(state));
  }
  /// Spreads the original factors out in place, from the highest state down.
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const {
    Adaptor<C>::fill_unary(steps, block);
    for (std::size_t index = 0; index < steps.size(); ++index) {
      for (std::size_t state = states(steps[index]); state-- > 0;) {
        block(index, state) = block(index, original(state));
      }
    }
  }

  Real pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    const auto* const made = move(memory(from), to);
    if (made == nullptr) return -infinity<Real>;
    return this->base().pairwise(step, original(from), original(to)) +
           static_cast<Real>(made->log_weight);
  }
  template <std::invocable<std::size_t, std::size_t, Real> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    Adaptor<C>::for_each_arc(step, [&](std::size_t from, std::size_t to, Real log_weight) {
      const std::size_t end = expansion_.first.at(from + 1);
      for (std::size_t state = expansion_.first[from]; state < end; ++state) {
        if (const auto* const made = expansion_.machine.find(memory(state), to)) {
          visit(state, made->target, log_weight + static_cast<Real>(made->log_weight));
        }
      }
    });
  }

 private:
  std::size_t symbols() const { return expansion_.first.size() - 1; }
  State memory(std::size_t state) const { return expansion_.pairs[state].second; }

  /// The machine's move from a memory into an expanded state, if it has one.
  const detail::Machine::Move* move(State from, std::size_t to) const {
    const auto* const made = expansion_.machine.find(from, original(to));
    return made != nullptr && made->target == to ? made : nullptr;
  }

  detail::Expansion expansion_;
};

}  // namespace trellis
