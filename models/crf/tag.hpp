#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <trellis/models/crf/model.hpp>
#include <trellis/path.hpp>
#include <vector>

namespace trellis {

/// What to find beside the best labels.
struct TagOptions {
  static constexpr std::size_t most_n_best = 1'000'000;

  bool probability = false;
  std::size_t n_best = 0;
  bool marginals = false;
  bool entropy = false;
};

/// One sequence's answers. An empty one has no labels, paths or rows, and an entropy of zero.
struct Tagging {
  std::vector<State> labels;
  /// log P(labels | tokens). It comes with `n_best` too.
  std::optional<double> log_probability;
  /// Their log-probabilities are likewise given the tokens.
  std::vector<RankedPath> n_best;
  /// Token by label.
  Table<double> marginals;
  /// Over whole labellings, in nats.
  std::optional<double> entropy;
};

/// The named queries on `model.batch(data)`, with one result for each sequence, empty or not.
/// Throws InvalidToken if forbidden moves leave a sequence no labelling.
std::vector<Tagging> tag(const Crf& model, const CrfData& data, const TagOptions& options = {});

/// How many tokens have labels in the data and how many of them were tagged with one of those; and
/// the same for the sequences that have such tokens.
struct TagAccuracy {
  std::size_t tokens = 0;
  std::size_t tokens_right = 0;
  std::size_t sequences = 0;
  std::size_t sequences_right = 0;

  double of_tokens() const {
    return static_cast<double>(tokens_right) / static_cast<double>(tokens);
  }
  double of_sequences() const {
    return static_cast<double>(sequences_right) / static_cast<double>(sequences);
  }
};

/// `taggings` is what `tag` gave for this model and data. Throws InvalidInput without any label.
TagAccuracy tag_accuracy(const Crf& model, const CrfData& data, std::span<const Tagging> taggings);

}  // namespace trellis
