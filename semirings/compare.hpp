#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <trellis/batch.hpp>
#include <trellis/semirings/decoders.hpp>
#include <trellis/semirings/path_score.hpp>
#include <trellis/semirings/queries.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// In the true states, a step that does not count towards accuracy.
inline constexpr State unknown_state = std::numeric_limits<State>::max();

struct CompareOptions {
  /// The true state of every step, with the sequences end to end, or nothing.
  std::span<const State> truth;
  /// A `hybrid_decoding` is run for each of these.
  std::vector<double> hybrid_weights{0.5};
};

/// What one decoder found, over all the possible sequences together.
struct Decoding {
  /// "viterbi", "posterior", "feasible", or "hybrid_" and its weight.
  std::string name;
  /// One for each sequence: empty if it is impossible.
  std::vector<std::vector<State>> paths;
  /// Jointly with the data, and given the data: minus infinity unless `feasible`.
  double log_probability = 0;
  double log_posterior = 0;
  double posterior_probability = 0;
  bool feasible = false;
  /// The share of steps that are right: as the model expects, and against the known true states.
  double expected_accuracy = 0;
  std::optional<double> accuracy;
  /// The number of steps at which it differs from the Viterbi path.
  std::size_t differences = 0;
  /// The time to decode, from nothing.
  double seconds = 0;
};

struct Comparison {
  /// Some steps of one sequence, counted from its start.
  struct Stretch {
    std::size_t sequence;
    StepRange steps;
  };

  /// Viterbi first. There are none if every sequence is impossible.
  std::vector<Decoding> decoders;
  /// The longest stretches at each step of which the decoders do not all agree.
  std::vector<Stretch> disagreements;
  /// For each sequence, its first impossible step if it has one. Such a sequence is left out.
  std::vector<std::optional<std::size_t>> impossible_at;
};

namespace detail {

/// Gathers a Comparison, one sequence at a time.
template <Isa isa>
class Comparer {
 public:
  explicit Comparer(std::span<const double> hybrid_weights) : weights_(hybrid_weights) {
    for (const char* const name : {"viterbi", "posterior", "feasible"}) {
      result_.decoders.push_back({name});
    }
    for (const double weight : weights_) {
      result_.decoders.push_back({fmt::format("hybrid_{}", weight)});
    }
    correct_.resize(result_.decoders.size());
  }

  template <ChainShaped C>
  void add(const C& chain, std::span<const State> truth) {
    for (Decoding& decoder : result_.decoders) decoder.paths.emplace_back();
    if (result_.impossible_at.emplace_back(impossible_at<isa>(chain))) return;
    const auto probabilities = posterior<isa>(chain);
    for (std::size_t index = 0; index < result_.decoders.size(); ++index) {
      Decoding& decoder = result_.decoders[index];
      const auto start = std::chrono::steady_clock::now();
      const auto& path = decoder.paths.back() = decode(chain, index);
      decoder.seconds +=
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      decoder.log_probability += path_score(chain, path);
      decoder.log_posterior += log_posterior<isa>(chain, path);
      for (std::size_t step = 0; step < path.size(); ++step) {
        decoder.expected_accuracy += probabilities(step, path[step]);
        if (!truth.empty() && truth[step] == path[step]) ++correct_[index];
      }
    }
    steps_ += chain.length();
    known_ += truth.size() - static_cast<std::size_t>(std::ranges::count(truth, unknown_state));
    note_disagreements();
  }

  Comparison finish() && {
    if (steps_ == 0) result_.decoders.clear();
    for (std::size_t index = 0; index < result_.decoders.size(); ++index) {
      Decoding& decoder = result_.decoders[index];
      decoder.feasible = decoder.log_probability > -infinity<double>;
      decoder.posterior_probability = std::exp(decoder.log_posterior);
      decoder.expected_accuracy /= static_cast<double>(steps_);
      if (known_ > 0) {
        decoder.accuracy = static_cast<double>(correct_[index]) / static_cast<double>(known_);
      }
    }
    return std::move(result_);
  }

 private:
  template <ChainShaped C>
  std::vector<State> decode(const C& chain, std::size_t index) const {
    if (index == 0) return viterbi<isa>(chain).states;
    if (index == 1) return posterior_decoding<isa>(chain);
    if (index == 2) return feasible_decoding<isa>(chain);
    return hybrid_decoding<isa>(chain, weights_[index - 3]);
  }

  void note_disagreements() {
    const std::size_t sequence = result_.impossible_at.size() - 1;
    const auto& best = result_.decoders.front().paths.back();
    bool open = false;
    for (std::size_t step = 0; step < best.size(); ++step) {
      bool differs = false;
      for (Decoding& decoder : result_.decoders) {
        if (decoder.paths.back()[step] == best[step]) continue;
        ++decoder.differences;
        differs = true;
      }
      if (differs && !open) result_.disagreements.push_back({sequence, {step, step}});
      if (differs) ++result_.disagreements.back().steps.end;
      open = differs;
    }
  }

  std::span<const double> weights_;
  Comparison result_;
  std::vector<std::size_t> correct_;
  std::size_t steps_ = 0;
  std::size_t known_ = 0;
};

template <ChainShaped C>
void check_truth(const C& chain, std::span<const State> truth) {
  if (truth.size() != chain.length()) {
    throw InvalidInput("there are {} true states, but the data has {} steps", truth.size(),
                       chain.length());
  }
  for (std::size_t step = 0; step < truth.size(); ++step) {
    if (truth[step] != unknown_state && truth[step] >= chain.states(step)) {
      throw InvalidInput("the true state of step {} is {}, but there are only {} states", step,
                         truth[step], chain.states(step));
    }
  }
}

}  // namespace detail

/// Runs the decoders side by side on a chain or a batch. Throws InvalidInput if the true states do
/// not fit it, or for a hybrid weight outside 0 to 1.
template <Isa isa = fastest_isa, class Input>
  requires ChainOrBatch<Input> || ChainShaped<Input>
Comparison compare_decoders(const Input& input, const CompareOptions& options = {}) {
  const auto truth = options.truth;
  if constexpr (ChainShaped<Input>) {
    if (!truth.empty()) detail::check_truth(input, truth);
  } else {
    if (!truth.empty()) detail::check_truth(input.chain(), truth);
  }
  detail::Comparer<isa> comparer(options.hybrid_weights);
  if constexpr (!requires { input.sequences(); }) {
    comparer.add(input, truth);
  } else {
    for (std::size_t index = 0; index < input.size(); ++index) {
      const StepRange steps = input.sequences()[index];
      comparer.add(input[index],
                   truth.empty() ? truth : truth.subspan(steps.first, steps.length()));
    }
  }
  return std::move(comparer).finish();
}

}  // namespace trellis
