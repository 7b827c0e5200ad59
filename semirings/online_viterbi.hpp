#pragma once

#include <cstddef>
#include <span>
#include <trellis/path.hpp>
#include <trellis/semirings/detail/best_move.hpp>
#include <trellis/semirings/detail/named_stream.hpp>
#include <trellis/semirings/detail/survivors.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// The Viterbi path, each state given as soon as the best paths into all the newest states agree
/// on it. The memory is O(K) for each step that they do not yet agree on.
template <ChainHolder C, Isa isa = fastest_isa>
class OnlineViterbi
    : public detail::NamedStream<OnlineViterbi<C, isa>, detail::BestMove<>, C, isa> {
 public:
  explicit OnlineViterbi(C chain) : OnlineViterbi::NamedStream(std::forward<C>(chain)) {}

  /// Takes the chain's next step, and gives the states that this settles, if any: they follow on
  /// from those given before, and are valid until the next step.
  /// Throws ImpossibleSequence at and after the first impossible step.
  std::span<const State> advance() {
    survivors_.grow(this->next_message());
    settled_.clear();
    survivors_.settle(settled_);
    return settled_;
  }

  /// How many steps have been taken but not settled.
  std::size_t pending() const { return survivors_.depth(); }

  /// If the sequence ends here: the pending states, and the log-probability of the whole path. The
  /// stream may go on. Throws ImpossibleSequence.
  Path finish() const {
    const auto& stream = this->stream();
    stream.require_possible();
    if (stream.steps() == 0) return {{}, 0};
    const double score = stream.total().score;
    if (score == -infinity<double>) throw ImpossibleSequence(stream.steps() - 1);
    const auto ending = [&](State state) {
      return stream.relative()[state].score + final(stream.chain(), state);
    };
    State best = 0;
    for (State state = 1; state < stream.relative().size(); ++state) {
      if (ending(state) > ending(best)) best = state;
    }
    return {survivors_.trace(best), score};
  }

 private:
  detail::Survivors survivors_;
  std::vector<State> settled_;
};

template <ChainHolder C>
OnlineViterbi(C&&) -> OnlineViterbi<C>;

}  // namespace trellis
