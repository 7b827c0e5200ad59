#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <trellis/batch.hpp>
#include <trellis/models/crf/data.hpp>
#include <trellis/models/crf/terms.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// A feature's weight for each of some labels. For the others it is zero.
struct FeatureWeights {
  std::string name;
  std::vector<State> labels;
  std::vector<double> weights;

  bool operator==(const FeatureWeights&) const = default;
};

namespace detail {

/// What a model shares with its chains.
struct CrfParts {
  std::vector<std::string> labels;
  Table<double> transition;
  std::vector<double> initial;
  WeightLayout layout;
  Vocabulary features = {};
  AlignedNumbers weights = {};
};

/// Leaves out the features whose weights are all zero.
std::vector<FeatureWeights> nonzero_weights(const Vocabulary& names, const WeightLayout& layout,
                                            std::span<const double> weights);

}  // namespace detail

/// A CRF and its tokens as a chain, whose states are the labels. It holds all that it needs, and is
/// cheap to copy. Its weights are not normalised: `log_likelihood(chain)` is the log-partition.
class CrfChain {
 public:
  CrfChain(std::shared_ptr<const detail::CrfParts> model, detail::Terms terms)
      : model_(std::move(model)), terms_(std::make_shared<detail::Terms>(std::move(terms))) {}

  std::size_t length() const { return terms_->tokens(); }
  std::size_t states(std::size_t /*step*/) const { return model_->labels.size(); }
  bool thread_safe() const { return true; }
  bool constant_transitions() const { return true; }
  double initial(std::size_t state) const { return model_->initial[state]; }
  double pairwise(std::size_t /*step*/, std::size_t from, std::size_t to) const {
    return model_->transition(from, to);
  }
  double unary(std::size_t step, std::size_t state) const;
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    terms_->score(steps, model_->weights.data(), block);
  }

 private:
  std::shared_ptr<const detail::CrfParts> model_;
  std::shared_ptr<const detail::Terms> terms_;
};
static_assert(Chain<CrfChain>);

/// A linear-chain conditional random field. It only supplies a chain; the queries are free
/// functions, as in `viterbi(model.chain(data))`. It is immutable and cheap to copy.
class Crf {
 public:
  /// `transition` is from by to, and `initial` is all zeros by default. In both, minus infinity
  /// forbids. Throws InvalidInput on a wrong shape, a repeated name or a weight that is not finite.
  Crf(std::vector<std::string> labels, Table<double> transition,
      const std::vector<FeatureWeights>& features, std::vector<double> initial = {});

  const std::vector<std::string>& labels() const { return parts_->labels; }
  const Table<double>& transition() const { return parts_->transition; }
  const std::vector<double>& initial() const { return parts_->initial; }
  const Vocabulary& feature_names() const { return parts_->features; }
  /// The weights that are not zero, in the order of `feature_names()`.
  std::vector<FeatureWeights> weights() const;

  /// Features that the model lacks are ignored, and so are the data's labels. Throws InvalidInput
  /// unless the data are one sequence with at least one token.
  CrfChain chain(const CrfData& data) const;
  /// The sequences that are not empty. Throws InvalidInput if there is none.
  Batch<CrfChain> batch(const CrfData& data) const;

 private:
  CrfChain end_to_end(const CrfData& data) const;

  std::shared_ptr<const detail::CrfParts> parts_;
};

}  // namespace trellis
