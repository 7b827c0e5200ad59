#pragma once

#include <memory>
#include <trellis/models/hmm.hpp>
#include <trellis/models/hmm_feed.hpp>
#include <trellis/models/in_states.hpp>
#include <trellis/models/segmented.hpp>
#include <utility>

// What `Hmm::chain`, `Hmm::batch` and `HmmFeed` are to a plain model, for a model with or without
// durations.
namespace trellis {

using SemiMarkovChain = InStates<Segmented<HmmChain>>;
using SemiMarkovBatch = InStates<Batch<Segmented<HmmChain>>>;

/// Takes the named queries, as in `viterbi(semi_markov_chain(model, series))`. Its member `nodes`
/// is a chain for any semiring.
inline SemiMarkovChain semi_markov_chain(const Hmm& model, Series series) {
  return {{model.without_durations().chain(std::move(series)), model.stages()}, model.stages()};
}

inline SemiMarkovBatch semi_markov_batch(const Hmm& model, const Sequences& data) {
  return {{{model.without_durations().batch(data).chain(), model.stages()}, data.lengths()},
          model.stages()};
}

/// A stream over it answers in nodes, which `stages()` adds up or turns into states.
class SemiMarkovFeed : public Segmented<const HmmFeed&> {
 public:
  /// For `Filter` and `FixedLagSmoother`.
  static SemiMarkovFeed for_probabilities(const Hmm& model) {
    return {std::make_unique<HmmFeed>(model.without_durations()), model.stages().open_ended()};
  }
  /// For `OnlineViterbi`, and for totals in any semiring.
  static SemiMarkovFeed for_paths(const Hmm& model) {
    return {std::make_unique<HmmFeed>(model.without_durations()), model.stages()};
  }

  void push(std::span<const double> row) { feed_->push(row); }
  void push(double observation) { feed_->push(observation); }

 private:
  SemiMarkovFeed(std::unique_ptr<HmmFeed> feed, Stages stages)
      : Segmented(*feed, std::move(stages)), feed_(std::move(feed)) {}

  std::unique_ptr<HmmFeed> feed_;
};

}  // namespace trellis
