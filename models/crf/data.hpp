#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <trellis/batch.hpp>
#include <trellis/models/crf/vocabulary.hpp>
#include <vector>

namespace trellis {

struct CrfFeature {
  std::string name;
  double value = 1;
};

/// Sequences of tokens, each with named features and, for training, the labels that it may have.
/// It belongs to no model. Tokens are counted end to end, and a sequence may be empty.
class CrfData {
 public:
  /// Larger values could overflow the norm of a gradient.
  static constexpr double most_value = 1e100;

  /// One feature of one token: its number in `feature_names()`, and its value.
  struct Entry {
    Vocabulary::Id feature;
    double value;
  };

  /// `labels` has one for each token, or none at all. An empty one is unknown.
  void add_sequence(const std::vector<std::vector<CrfFeature>>& tokens,
                    const std::vector<std::string>& labels = {});

  /// The same piece by piece. Features and labels go to the token that was started last.
  void start_sequence();
  void start_token();
  /// The values of a repeated name add up. Throws InvalidInput beyond `most_value`, and for NaN.
  void add_feature(std::string_view name, double value = 1);
  /// A token with several labels has one of them, and a token with none may have any.
  void add_label(std::string_view name);

  const std::vector<StepRange>& sequences() const { return sequences_; }
  std::size_t tokens() const { return starts_.size() - 1; }
  const Vocabulary& feature_names() const { return feature_names_; }
  const Vocabulary& label_names() const { return label_names_; }

  std::span<const Entry> features(std::size_t token) const {
    return {entries_.data() + starts_[token].entry, entries_.data() + starts_[token + 1].entry};
  }
  std::span<const State> labels(std::size_t token) const {
    return {labels_.data() + starts_[token].label, labels_.data() + starts_[token + 1].label};
  }

 private:
  struct Start {
    std::size_t entry = 0;
    std::size_t label = 0;
  };

  void require_token() const;

  Vocabulary feature_names_;
  Vocabulary label_names_;
  std::vector<StepRange> sequences_;
  std::vector<Start> starts_{Start{}};
  std::vector<Entry> entries_;
  std::vector<State> labels_;
};

/// A fault at one token of a CrfData.
class InvalidToken : public InvalidInput {
 public:
  InvalidToken(std::size_t sequence, std::size_t token, const std::string& cause)
      : InvalidInput("sequence {}, token {}: {}", sequence, token, cause),
        sequence_(sequence),
        token_(token),
        cause_(cause) {}

  std::size_t sequence() const { return sequence_; }
  /// Counted from the start of that sequence.
  std::size_t token() const { return token_; }
  const char* cause() const { return cause_.what(); }

 private:
  std::size_t sequence_;
  std::size_t token_;
  std::runtime_error cause_;  ///< Unlike a string, it is copied without throwing.
};

}  // namespace trellis
