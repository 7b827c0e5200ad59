#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <trellis/array_chain.hpp>
#include <trellis/models/crf/moves.hpp>
#include <trellis/models/crf/train.hpp>
#include <vector>

namespace trellis::detail {

/// The loss without its L1 term, as a function of the free weights. It refers to the data.
class CrfObjective {
 public:
  /// Throws InvalidInput if there is nothing to learn from, or if labels make a forbidden move.
  CrfObjective(const CrfData& data, const CrfOptions& options);
  CrfObjective(const CrfObjective&) = delete;
  CrfObjective& operator=(const CrfObjective&) = delete;

  std::size_t size() const { return slots_.size(); }
  const std::vector<std::string>& warnings() const { return moves_.warnings; }

  /// Returns the loss, and writes its gradient.
  double evaluate(std::span<const double> weights, std::span<double> gradient);
  Crf model(std::span<const double> weights);

 private:
  /// Sequences of like length, which fill the engine's lanes, and few enough to stay in the cache.
  struct Chunk {
    Terms terms;
    bool partial;  ///< Whether its sequences allow more than one labelling each.
    std::vector<std::size_t> sequences = {};
    std::vector<std::size_t> lengths = {};
    std::vector<std::span<const State>> labels = {};  ///< For each token.
  };

  void lay_out_weights(bool all_pairs);
  void cut_into_chunks();
  void check_labels() const;
  void set_weights(std::span<const double> weights);

  std::span<const double> transitions() const;
  Batch<ArrayChain<double>> batch(const Chunk& chunk, std::span<const double> scores) const;
  /// Forbids, in a table of scores, the labels that its tokens may not have.
  void clamp(const Chunk& chunk, std::span<double> scores) const;
  /// Returns the chunk's loss, and adds its derivative by each slot.
  double add_chunk(const Chunk& chunk, std::span<double> gradient) const;

  const CrfData& data_;
  std::size_t labels_;
  double l2_;
  AllowedMoves moves_;
  WeightLayout layout_;
  AlignedNumbers weights_;            ///< The layout's slots, and then the transitions.
  std::vector<std::uint32_t> slots_;  ///< Where each free weight is in `weights_`.
  std::vector<Chunk> chunks_;
  std::vector<AlignedNumbers> gradients_;  ///< One like `weights_` for each task.
};

}  // namespace trellis::detail
