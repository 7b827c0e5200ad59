#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <trellis/errors.hpp>
#include <trellis/messages.hpp>
#include <trellis/semirings/detail/incoming_arcs.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/semirings/scaled.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis::detail {

/// The posterior as a Markov chain that runs backward: P(state | next state, all observations) is
/// proportional to the forward message times the transition.
class BackwardKernel {
 public:
  /// `messages` are the relative forward messages.
  BackwardKernel(const Source<double>& source, Table<Scaled<>> messages)
      : messages_(std::move(messages)), arcs_(source) {}

  void load(std::size_t step) {
    step_ = step;
    const std::size_t version = arcs_.version();
    arcs_.load(step);
    if (arcs_.version() == version) return;
    lifted_.resize(arcs_.all().size());
    lifted_for_.assign(arcs_.targets(), false);
  }

  const IncomingArcs<double>& arcs() const { return arcs_; }

  /// Writes a probability for each of `arcs().into(to)`. Returns false if no path gets to `to`.
  bool probabilities(std::size_t to, std::span<double> shares) {
    const auto arcs = arcs_.into(to);
    const auto lifted = arcs_.part(std::span(lifted_), to);
    for (std::size_t i = 0; !lifted_for_[to] && i < arcs.size(); ++i) {
      lifted[i] = Scaled<>::from_log(arcs[i].log_weight);
    }
    lifted_for_[to] = true;
    weights_.resize(arcs.size());
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      weights_[i] = messages_(step_, arcs[i].from) * lifted[i];
    }
    return normalise<double>(weights_, shares);
  }

 private:
  Table<Scaled<>> messages_;
  IncomingArcs<double> arcs_;
  std::size_t step_ = 0;
  std::vector<Scaled<>> lifted_;
  std::vector<bool> lifted_for_;
  std::vector<Scaled<>> weights_;
};

/// The relative forward messages of a chain. Throws ImpossibleSequence.
template <Isa isa, Chain C>
Table<Scaled<>> possible_messages(const C& chain) {
  auto messages = forward<isa>(SumProduct<>{}, chain).relative;
  const std::size_t last = chain.length() - 1;
  const auto source = source_of<double>(chain);
  double best = -infinity<double>;
  for (std::size_t state = 0; state < chain.states(last); ++state) {
    const double ending = source.checked(source.final(state), "final", last, state);
    best = max(best, log(messages(last, state)) + ending);
  }
  require_possible<isa>(chain, best);
  return messages;
}

}  // namespace trellis::detail
