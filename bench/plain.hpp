#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

namespace trellis::bench {

/// The textbook loops for a Gaussian HMM, as a careful programmer writes them: constants are
/// hoisted, workspaces are reused, and the inner loops run along rows so that they vectorise.
class PlainHmm {
 public:
  PlainHmm(std::span<const double> initial, std::span<const double> transition,
           std::span<const double> mean, std::span<const double> sd)
      : states_(initial.size()),
        initial_(initial.begin(), initial.end()),
        transition_(transition.begin(), transition.end()),
        mean_(mean.begin(), mean.end()),
        message_(states_),
        next_(states_) {
    for (const double p : initial) log_initial_.push_back(std::log(p));
    for (const double p : transition) log_transition_.push_back(std::log(p));
    for (const double s : sd) {
      precision_.push_back(1 / s);
      log_peak_.push_back(-std::log(s * std::sqrt(2 * std::numbers::pi)));
    }
  }

  /// The scaled forward pass.
  double log_likelihood(std::span<const double> series) {
    double total = 0;
    next_ = initial_;
    for (std::size_t step = 0; step < series.size(); ++step) {
      if (step > 0) std::ranges::fill(next_, 0);
      for (std::size_t from = 0; step > 0 && from < states_; ++from) {
        const double weight = message_[from];
        const double* const row = &transition_[from * states_];
        for (std::size_t to = 0; to < states_; ++to) next_[to] += weight * row[to];
      }
      double sum = 0;
      for (std::size_t to = 0; to < states_; ++to) {
        sum += next_[to] *= std::exp(log_density(to, series[step]));
      }
      const double inverse = 1 / sum;
      for (std::size_t to = 0; to < states_; ++to) message_[to] = next_[to] * inverse;
      total += std::log(sum);
    }
    return total;
  }

  /// Log-domain Viterbi with back-pointers. Returns the score and fills `path`.
  double viterbi(std::span<const double> series, std::vector<std::uint32_t>& path) {
    pointers_.resize(series.size() * states_);
    next_ = log_initial_;
    for (std::size_t step = 0; step < series.size(); ++step) {
      if (step > 0) std::ranges::fill(next_, -HUGE_VAL);
      std::uint32_t* const pointer = &pointers_[step * states_];
      for (std::uint32_t from = 0; step > 0 && from < states_; ++from) {
        const double score = message_[from];
        const double* const row = &log_transition_[from * states_];
        for (std::size_t to = 0; to < states_; ++to) {
          const double candidate = score + row[to];
          pointer[to] = candidate > next_[to] ? from : pointer[to];
          next_[to] = candidate > next_[to] ? candidate : next_[to];
        }
      }
      for (std::size_t to = 0; to < states_; ++to) {
        message_[to] = next_[to] + log_density(to, series[step]);
      }
    }
    const auto best = std::ranges::max_element(message_);
    path.resize(series.size());
    path.back() = static_cast<std::uint32_t>(best - message_.begin());
    for (std::size_t step = series.size() - 1; step > 0; --step) {
      path[step - 1] = pointers_[(step * states_) + path[step]];
    }
    return *best;
  }

 private:
  double log_density(std::size_t state, double x) const {
    const double z = (x - mean_[state]) * precision_[state];
    return log_peak_[state] - (0.5 * z * z);
  }

  std::size_t states_;
  std::vector<double> initial_, transition_, mean_, message_, next_;
  std::vector<double> log_initial_, log_transition_, precision_, log_peak_;
  std::vector<std::uint32_t> pointers_;
};

}  // namespace trellis::bench
