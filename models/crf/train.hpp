#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <trellis/models/crf/model.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// Training minimises the loss: -sum of log P(labels | tokens) + l1 sum |w| + l2 sum w^2.
struct CrfOptions {
  double l1 = 0;  ///< CRFsuite's c1.
  double l2 = 1;  ///< CRFsuite's c2.
  std::size_t max_iterations = 1000;
  /// Training has converged when ten iterations lower the loss by less than this share of it, or
  /// the gradient's norm is below this share of the weights'.
  double tolerance = 1e-5;
  /// Gives each feature a weight for every label, not just for those that it was seen with.
  bool all_pairs = false;
  /// Lets I-X come only after B-X or I-X.
  bool bio = false;
  /// Further moves, from one label to another, that have probability zero.
  std::vector<std::pair<std::string, std::string>> forbidden = {};
  /// Called on the caller's thread after each iteration. Return false to stop there.
  std::function<bool(std::size_t iterations, double loss)> progress = {};
};

enum class CrfStop : std::uint8_t {
  converged,
  max_iterations,  ///< Not convergence.
  interrupted,
  stalled,  ///< The line search found no lower loss.
};

/// The name of the enumerator.
std::string_view stop_name(CrfStop stop);

struct CrfFit {
  Crf model;
  double loss;  ///< Of `model`.
  std::size_t iterations;
  CrfStop stopped;
  std::vector<double> history;  ///< The loss at the start and after each iteration.
  std::vector<std::string> warnings;
};

/// Trains by L-BFGS, or by OWL-QN if l1 > 0, from weights of zero. Of a partly labelled sequence,
/// the probability is that of all the labellings that it allows. The result does not depend on the
/// thread count. Throws InvalidInput, which is an InvalidToken if labels make a forbidden move.
CrfFit train_crf(const CrfData& data, const CrfOptions& options = {});

}  // namespace trellis
