#pragma once

#include <algorithm>
#include <array>
#include <trellis/isa.hpp>
#include <trellis/lanes.hpp>
#include <trellis/models/crf/terms.hpp>

namespace trellis::detail {

/// Calls `visit.operator()<count>(label)` for runs of `count` registers that cover a dense row.
template <class N, class Visit>
[[gnu::always_inline]] inline void for_each_run(std::size_t width, Visit visit) {
  constexpr std::size_t lanes = NumberTraits<N>::width;
  std::size_t label = 0;
  for (; label + (3 * lanes) <= width; label += 3 * lanes) visit.template operator()<3>(label);
  for (; label < width; label += lanes) visit.template operator()<1>(label);
}

struct Terms::Scoring {
  using Result = void;
  const Terms& terms;
  std::span<const std::size_t> tokens;
  const double* weights;
  UnaryBlock<double> scores;

  template <Isa isa>
  [[gnu::flatten]] void run() const {
    using N = Lanes<double, isa>;
    constexpr std::size_t lanes = NumberTraits<N>::width;
    const std::size_t labels = terms.layout_->label_count();
    AlignedNumbers row(terms.layout_->width());
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      terms.prefetch(tokens[index], weights);
      const auto dense = terms.dense(tokens[index]);
      for_each_run<N>(row.size(), [&]<std::size_t count>(std::size_t label) {
        std::array<N, count> sums;
        sums.fill(N(0));
        for (const Term term : dense) {
          const double* const from = weights + term.slot + label;
#pragma GCC unroll 3
          for (std::size_t i = 0; i < count; ++i) {
            sums[i] = multiply_add(N(term.value), load<N>(from + (i * lanes)), sums[i]);
          }
        }
#pragma GCC unroll 3
        for (std::size_t i = 0; i < count; ++i) store(&row[label + (i * lanes)], sums[i]);
      });
      if (scores.state_stride == 1) {
        std::copy_n(row.begin(), labels, &scores(index, 0));
      } else {
#pragma GCC unroll 4
        for (std::size_t label = 0; label < labels; ++label) scores(index, label) = row[label];
      }
      for (const Term term : terms.sparse(tokens[index])) {
        scores(index, term.label) += term.value * weights[term.slot];
      }
    }
  }
};

struct Terms::Differentiation {
  using Result = void;
  const Terms& terms;
  const Table<double>& by_score;
  double* by_weight;

  template <Isa isa>
  [[gnu::flatten]] void run() const {
    using N = Lanes<double, isa>;
    constexpr std::size_t lanes = NumberTraits<N>::width;
    AlignedNumbers row(terms.layout_->width());
    for (std::size_t token = 0; token < terms.tokens(); ++token) {
      terms.prefetch(token, by_weight);
      std::ranges::copy(by_score.row(token), row.begin());
      for (const Term term : terms.sparse(token)) {
        by_weight[term.slot] += term.value * by_score(token, term.label);
      }
      const auto dense = terms.dense(token);
      for_each_run<N>(row.size(), [&]<std::size_t count>(std::size_t label) {
        std::array<N, count> slopes;
#pragma GCC unroll 3
        for (std::size_t i = 0; i < count; ++i) slopes[i] = load<N>(&row[label + (i * lanes)]);
        double* const column = by_weight + label;
        for (const Term term : dense) {
#pragma GCC unroll 3
          for (std::size_t i = 0; i < count; ++i) {
            double* const to = column + term.slot + (i * lanes);
            store(to, multiply_add(N(term.value), slopes[i], load<N>(to)));
          }
        }
      });
    }
  }
};

}  // namespace trellis::detail
