#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <trellis/adaptor.hpp>
#include <trellis/errors.hpp>
#include <trellis/messages.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

// Decoders that weigh each step's posterior, yet always give a path that the chain allows.
namespace trellis {
namespace detail {

/// Scores a path by the sum of a gain for each of its states, plus `weight` times its own score,
/// less a constant. What the chain forbids stays forbidden, even at weight zero.
template <Chain C>
class Rescored : public Adaptor<const C&> {
 public:
  /// The largest gain of each step must be that of a state on a feasible path.
  Rescored(const C& chain, Table<double> gains, double weight)
      : Adaptor<const C&>(chain), unary_(std::move(gains)), weight_(weight) {
    std::vector<ChainReal<C>> own(unary_.columns());
    for (std::size_t step = 0; step < unary_.rows(); ++step) {
      trellis::fill_unary(chain, {&step, 1}, UnaryBlock<ChainReal<C>>{own.data(), own.size(), 1});
      const auto row = unary_.row(step).first(chain.states(step));
      const auto top = static_cast<std::size_t>(std::ranges::max_element(row) - row.begin());
      const double top_gain = row[top];
      // Added as they are, the log-weights of an outlier would swamp the gains.
      for (std::size_t state = 0; state < row.size(); ++state) {
        row[state] = (row[state] - top_gain) + weighted(own[state] - own[top]);
      }
    }
  }

  double unary(std::size_t step, std::size_t state) const { return unary_(step, state); }
  void fill_unary() const = delete;  // Hides the base's, so that `unary` is read.
  double initial(std::size_t state) const {
    return weighted(trellis::initial(this->base(), state));
  }
  double final(std::size_t state) const { return weighted(trellis::final(this->base(), state)); }
  double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return weighted(this->base().pairwise(step, from, to));
  }
  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    trellis::for_each_arc(this->base(), step, [&](std::size_t from, std::size_t to, double own) {
      visit(from, to, weighted(own));
    });
  }

 private:
  double weighted(double log_weight) const {
    return log_weight == -infinity<double> ? log_weight : weight_ * log_weight;
  }

  Table<double> unary_;
  double weight_;
};

}  // namespace detail

/// The logarithms of `posterior(chain)`, which stay finite where a probability would underflow.
/// Throws ImpossibleSequence.
template <Isa isa = fastest_isa, Chain C>
Table<double> log_state_posteriors(const C& chain) {
  const auto before = forward<isa>(SumProduct<>{}, chain).relative;
  const auto after = backward<isa>(SumProduct<>{}, chain).relative;
  Table<double> table(before.rows(), before.columns());
  for (std::size_t step = 0; step < table.rows(); ++step) {
    const auto both = [&](std::size_t state) { return before(step, state) * after(step, state); };
    auto sum = Scaled<>::zero();
    for (std::size_t state = 0; state < table.columns(); ++state) sum = sum + both(state);
    require_possible<isa>(chain, sum.exponent);
    for (std::size_t state = 0; state < table.columns(); ++state) {
      table(step, state) = min(log(both(state) / sum), 0.0);
    }
  }
  return table;
}

/// The feasible path that maximises the sum of its `gains`, step by state, plus `weight` times its
/// own score. The largest gain of each step must be that of a state on a feasible path.
template <Isa isa = fastest_isa, Chain C>
std::vector<State> rescored_path(const C& chain, Table<double> gains, double weight) {
  return viterbi<isa>(detail::Rescored<C>(chain, std::move(gains), weight)).states;
}

/// The feasible path with the most correct states in expectation. It is `posterior_decoding`
/// whenever that is feasible. Throws ImpossibleSequence.
template <Isa isa = fastest_isa, ChainShaped C>
std::vector<State> feasible_decoding(const C& chain) {
  const auto probabilities = posterior<isa>(chain);
  Table<double> gains(probabilities.rows(), probabilities.columns());
  std::ranges::copy(probabilities.entries(), gains.entries().begin());
  return rescored_path<isa>(chain, std::move(gains), 0);
}

/// The feasible path that maximises
///
///     (1 - weight) * (sum over t of log P(state at t | data))  +  weight * log P(path | data)
///
/// Weight 1 gives the Viterbi path, and weight 0 gives `posterior_decoding` whenever that is
/// feasible. Throws ImpossibleSequence, and InvalidInput for a weight outside 0 to 1.
template <Isa isa = fastest_isa, ChainShaped C>
std::vector<State> hybrid_decoding(const C& chain, double weight) {
  if (std::isnan(weight) || weight < 0 || weight > 1) {
    throw InvalidInput("the hybrid decoder's weight is {}; it must be between 0 and 1", weight);
  }
  if (weight == 1) {
    Path best = viterbi<isa>(chain);
    require_possible<isa>(chain, best.log_probability);
    return std::move(best.states);
  }
  Table<double> gains = log_state_posteriors<isa>(chain);
  for (double& gain : gains.entries()) gain *= 1 - weight;
  return rescored_path<isa>(chain, std::move(gains), weight);
}

}  // namespace trellis
