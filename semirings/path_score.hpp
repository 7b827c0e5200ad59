#pragma once

#include <algorithm>
#include <array>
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
  const bool constant = constant_transitions(chain);
  for (std::size_t step = 0, end = 1; end < states.size(); step = end++) {
    // A stay in one state makes the same move again and again.
    while (constant && end + 1 < states.size() && states[end] == states[step] &&
           states[end + 1] == states[step]) {
      ++end;
    }
    score += static_cast<long double>(chain.pairwise(step, states[step], states[step + 1])) *
             static_cast<std::ptrdiff_t>(end - step);
  }
  return score + final(chain, states.back());
}

/// Calls visit(step, log_weight) along a path. With few states, whole blocks of rows come faster
/// than single factors.
template <Chain C, std::invocable<std::size_t, ChainReal<C>> Visit>
void for_each_unary(const C& chain, std::span<const State> states, Visit visit) {
  constexpr std::size_t rows = 64;
  constexpr std::size_t few = 16;
  if (!constant_transitions(chain) || chain.states(0) > few) {
    for (std::size_t step = 0; step < states.size(); ++step) {
      visit(step, chain.unary(step, states[step]));
    }
    return;
  }
  std::array<std::size_t, rows> steps;
  std::array<ChainReal<C>, rows * few> entries;
  const UnaryBlock<ChainReal<C>> block{entries.data(), 1, rows};
  for (std::size_t first = 0; first < states.size(); first += rows) {
    const std::size_t count = std::min(rows, states.size() - first);
    std::iota(steps.begin(), steps.end(), first);
    trellis::fill_unary(chain, std::span(steps).first(count), block);
    for (std::size_t i = 0; i < count; ++i) visit(first + i, block(i, states[first + i]));
  }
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
  detail::for_each_unary(chain, states, [&](std::size_t step, ChainReal<C> log_weight) {
    score += source.checked(log_weight, "unary", step, states[step]);
  });
  return static_cast<double>(score);
}

/// The logarithm of one path's share of the weight of all paths.
template <Isa isa = fastest_isa, Chain C>
double log_posterior(const C& chain, std::span<const State> states) {
  if (path_score(chain, states) == -infinity<double>) return -infinity<double>;
  return detail::feasible_log_posterior<isa>(chain, states);
}

}  // namespace trellis
