#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <trellis/semirings/detail/named_stream.hpp>
#include <trellis/semirings/detail/recent_steps.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// Smooths each step with the `lag` observations after it. A step takes O(lag K^2) time, or
/// O(lag arcs), and the memory is O(lag K), with the arcs of those steps if they vary.
template <ChainHolder C, Isa isa = fastest_isa>
class FixedLagSmoother
    : public detail::NamedStream<FixedLagSmoother<C, isa>, SumProduct<>, C, isa> {
 public:
  FixedLagSmoother(C chain, std::size_t lag)
      : FixedLagSmoother::NamedStream(std::forward<C>(chain)),
        lag_(lag),
        backward_({}, detail::RecentSteps(lag)) {}

  /// Takes the chain's next step t, and gives P(state at t - lag | observations up to t), which is
  /// valid until the next one. It is empty while t is less than the lag.
  /// Throws ImpossibleSequence at and after the first impossible step.
  std::span<const double> advance() {
    const auto message = this->next_message();
    backward_.chain().record(this->stream().chain(), this->steps() - 1, message);
    if (this->steps() <= lag_) return {};
    backward_.rewind();
    while (backward_.steps() < lag_) backward_.advance();
    probabilities_.resize(backward_.chain().states(lag_));
    meet(backward_, weights_, probabilities_);
    return probabilities_;
  }

  /// The rows still owed if the sequence ends here: the last `lag` steps, oldest first, given all
  /// the observations and the final factors. The stream may go on. Throws ImpossibleSequence.
  Table<double> finish() const {
    this->stream().require_possible();
    const std::size_t rows = std::min(lag_, this->steps());
    if (rows == 0) return {};
    Stream<SumProduct<>, Ending, isa> backward({}, {backward_.chain(), this->stream().chain()});
    Table<double> table(rows, most_states(backward_.chain()));
    std::vector<Scaled<>> weights;
    for (std::size_t row = rows; row-- > 0;) meet(backward, weights, table.row(row));
    return table;
  }

  /// Of the observations so far: zero if there are none.
  double log_likelihood() const { return this->steps() == 0 ? 0 : log(this->stream().total()); }

 private:
  /// The recent steps, starting from the chain's final factors.
  class Ending : public Adaptor<const detail::RecentSteps&> {
   public:
    Ending(const detail::RecentSteps& recent, const std::remove_cvref_t<C>& chain)
        : Adaptor(recent), chain_(chain) {}

    bool has_initial() const { return trellis::has_final(chain_); }
    bool restricts_ends() const { return true; }
    double initial(std::size_t state) const { return trellis::final(chain_, state); }

   private:
    const std::remove_cvref_t<C>& chain_;
  };

  /// Takes one more step back, and writes the posterior there.
  template <class Backward>
  void meet(Backward& backward, std::vector<Scaled<>>& weights, std::span<double> row) const {
    const auto before = backward_.chain().message(backward.steps());
    weights.resize(before.size());
    backward.advance(weights);
    for (std::size_t state = 0; state < before.size(); ++state) {
      weights[state] = before[state] * weights[state];
    }
    if (!normalise<double>(weights, row)) throw ImpossibleSequence(this->steps() - 1);
  }

  std::size_t lag_;
  Stream<SumProduct<>, detail::RecentSteps, isa> backward_;
  std::vector<Scaled<>> weights_;
  std::vector<double> probabilities_;
};

template <ChainHolder C>
FixedLagSmoother(C&&, std::size_t) -> FixedLagSmoother<C>;

}  // namespace trellis
