#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <trellis/adaptor.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/path.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <trellis/total.hpp>
#include <vector>

namespace trellis {
namespace detail {

/// A chain with each step's unary factors less that of one feasible path. Its posterior is the
/// same, and an outlier no longer weighs on both the path's score and the total.
template <Chain C>
class RelativeToPath : public Adaptor<const C&> {
 public:
  using Real = ChainReal<C>;

  RelativeToPath(const C& chain, std::span<const State> path)
      : Adaptor<const C&>(chain), path_(path) {}

  Real unary(std::size_t step, std::size_t state) const {
    return this->base().unary(step, state) - this->base().unary(step, path_[step]);
  }

  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const {
    Adaptor<const C&>::fill_unary(steps, block);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Real own = block(i, path_[steps[i]]);
      const std::size_t states = this->states(steps[i]);
      for (std::size_t state = 0; state < states; ++state) block(i, state) -= own;
    }
  }

 private:
  std::span<const State> path_;
};

/// The sum of a path's initial, pairwise and final log-weights.
template <Chain C>
long double score_of_moves(const C& chain, std::span<const State> states) {
  long double score = initial(chain, states.front());
  for (std::size_t step = 0; step + 1 < states.size(); ++step) {
    score += chain.pairwise(step, states[step], states[step + 1]);
  }
  return score + final(chain, states.back());
}

/// `log_posterior` of a path that is known to be feasible.
template <Isa isa, Chain C>
double feasible_log_posterior(const C& chain, std::span<const State> states) {
  const auto all = total<isa>(SumProduct<ChainReal<C>>{}, RelativeToPath<C>(chain, states));
  return std::min(0.0, static_cast<double>(score_of_moves(chain, states) - log(all)));
}

}  // namespace detail

/// The sum of the log-weights along one path, in O(T) time.
/// Throws InvalidInput if it is not a path of this chain, or if it meets NaN or plus infinity.
template <Chain C>
double path_score(const C& chain, std::span<const State> states) {
  const auto source = detail::source_of<ChainReal<C>>(chain);
  check_path(chain, states);
  long double score = detail::score_of_moves(chain, states);
  if (!(score < infinity<long double>)) {
    source.checked(initial(chain, states.front()), "initial", 0, states.front());
    source.checked(final(chain, states.back()), "final", states.size() - 1, states.back());
    std::vector<detail::Arc<ChainReal<C>>> arcs;
    for (std::size_t step = 0; step + 1 < states.size(); ++step) source.fill_arcs(step, arcs);
  }
  for (std::size_t step = 0; step < states.size(); ++step) {
    score += source.checked(chain.unary(step, states[step]), "unary", step, states[step]);
  }
  return static_cast<double>(score);
}

/// The logarithm of one path's share of the weight of all paths.
template <Isa isa = fastest_isa, Chain C>
double log_posterior(const C& chain, std::span<const State> states) {
  if (path_score(chain, states) == -infinity<double>) return -infinity<double>;
  return detail::feasible_log_posterior<isa>(chain, states);
}

}  // namespace trellis
