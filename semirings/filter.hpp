#pragma once

#include <span>
#include <trellis/semirings/detail/named_stream.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// Filtered probabilities and the log-likelihood, one observation at a time, in O(K) memory.
template <ChainHolder C, Isa isa = fastest_isa>
class Filter : public detail::NamedStream<Filter<C, isa>, SumProduct<>, C, isa> {
 public:
  explicit Filter(C chain) : Filter::NamedStream(std::forward<C>(chain)) {}

  /// Takes the chain's next step, and gives P(state there | observations so far), which is valid
  /// until the next one. Throws ImpossibleSequence at and after the first impossible step.
  std::span<const double> advance() {
    const auto message = this->next_message();
    probabilities_.resize(message.size());
    normalise<double>(message, probabilities_);
    return probabilities_;
  }

  /// Of the observations so far: zero if there are none.
  double log_likelihood() const { return this->steps() == 0 ? 0 : log(this->stream().total()); }

 private:
  std::vector<double> probabilities_;
};

template <ChainHolder C>
Filter(C&&) -> Filter<C>;

}  // namespace trellis
