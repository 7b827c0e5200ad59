#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <trellis/models/fitting/logit.hpp>
#include <trellis/models/maximise.hpp>
#include <trellis/models/special.hpp>

namespace trellis::detail {
namespace {

/// The regression on standardised covariates. A point has a row for each allowed move: its
/// intercept, and then its slopes.
struct Regression {
  Table<double> design;  ///< For each observed move: 1, and then its covariates.
  Table<double> shares;  ///< Its weight for each allowed move. All of them add up to 1.

  double operator()(std::span<const double> point, std::span<double> gradient) const {
    const std::size_t terms = design.columns();
    std::vector<double> logits(shares.columns());
    double value = 0;
    for (std::size_t i = 0; i < design.rows(); ++i) {
      const auto z = design.row(i);
      for (std::size_t to = 0; to < logits.size(); ++to) {
        logits[to] = std::inner_product(z.begin(), z.end(), &point[to * terms], 0.0);
      }
      const double shift = log_sum(logits.size(), [&](std::size_t to) { return logits[to]; });
      const double weight = std::accumulate(shares.row(i).begin(), shares.row(i).end(), 0.0);
      for (std::size_t to = 0; to < logits.size(); ++to) {
        value += shares(i, to) * (logits[to] - shift);
        const double surprise = shares(i, to) - (weight * std::exp(logits[to] - shift));
        for (std::size_t j = 0; j < terms; ++j) gradient[(to * terms) + j] += surprise * z[j];
      }
    }
    return value;
  }
};

/// A covariate that separates the moves perfectly would send a coefficient to infinity.
Variable coefficient(double start, bool free) {
  const double limit = std::max(50.0, std::abs(start));
  return {start, free, -limit, limit};
}

}  // namespace

void fit_logit(std::span<double> probabilities, Table<double>& slopes,
               std::span<const double> centre, WeightedSample moves,
               std::span<const double> pseudocounts) {
  const std::size_t covariates = centre.size();
  std::vector<std::size_t> allowed;
  for (std::size_t to = 0; to < probabilities.size(); ++to) {
    if (probabilities[to] > 0) allowed.push_back(to);
  }
  if (std::ranges::max(pseudocounts) > 0) {
    moves.values.insert(moves.values.end(), centre.begin(), centre.end());
    moves.values.insert(moves.values.end(), pseudocounts.begin(), pseudocounts.end());
    moves.weights.push_back(1);
  }
  if (allowed.size() < 2 || moves.weights.empty()) return;

  const Moments moments = moves.moments();
  std::vector<double> spread(covariates);
  std::vector<bool> varies(covariates);
  for (std::size_t j = 0; j < covariates; ++j) {
    spread[j] = std::sqrt(moments.scatter(j, j) / moments.weight);
    varies[j] = spread[j] > 1e-14 * std::abs(moments.mean[j]);
    if (!varies[j]) spread[j] = 1;
  }

  const std::size_t count = moves.weights.size();
  Regression regression{{count, 1 + covariates, 1}, {count, allowed.size()}};
  for (std::size_t i = 0; i < count; ++i) {
    const double* row = &moves.values[i * moments.mean.size()];
    for (std::size_t j = 0; j < covariates; ++j) {
      regression.design(i, 1 + j) = (row[j] - moments.mean[j]) / spread[j];
    }
    for (std::size_t a = 0; a < allowed.size(); ++a) {
      regression.shares(i, a) = moves.weights[i] / moments.weight * row[covariates + allowed[a]];
    }
  }

  // Only differences between moves matter, so those of the first are held.
  const auto centre_to_mean = [&](std::size_t to) {
    double change = 0;
    for (std::size_t j = 0; j < covariates; ++j)
      change += slopes(to, j) * (moments.mean[j] - centre[j]);
    return change;
  };
  std::vector<Variable> variables;
  for (const std::size_t to : allowed) {
    const bool free = to != allowed[0];
    variables.push_back(coefficient(std::log(probabilities[to]) + centre_to_mean(to), free));
    for (std::size_t j = 0; j < covariates; ++j) {
      variables.push_back(coefficient(slopes(to, j) * spread[j], free && varies[j]));
    }
  }
  const std::vector<double> best = maximise(std::cref(regression), variables);

  std::vector<double> logits(allowed.size());
  for (std::size_t a = 0; a < allowed.size(); ++a) {
    const double* found = &best[a * (1 + covariates)];
    for (std::size_t j = 0; j < covariates; ++j) slopes(allowed[a], j) = found[1 + j] / spread[j];
    logits[a] = found[0] - centre_to_mean(allowed[a]);
  }
  const double shift = log_sum(logits.size(), [&](std::size_t a) { return logits[a]; });
  for (std::size_t a = 0; a < allowed.size(); ++a) {
    // A zero would forbid the move at every value of the covariates.
    probabilities[allowed[a]] =
        std::max(std::exp(logits[a] - shift), std::numeric_limits<double>::min());
  }
}

}  // namespace trellis::detail
