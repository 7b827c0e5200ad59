// Connectionist temporal classification: every way to spread a transcript over frames.
#pragma once

#include <cstddef>
#include <trellis/chain.hpp>
#include <trellis/table.hpp>
#include <vector>

namespace ctc {

inline constexpr std::size_t blank = 0;

/// The states are the transcript's labels with a blank before, between and after them.
struct Alignment {
  trellis::Table<double> log_probabilities;  ///< Frame by label, as from a network.
  std::vector<std::size_t> transcript;       ///< Without blanks.

  std::size_t label(std::size_t state) const {
    return state % 2 == 0 ? blank : transcript[state / 2];
  }

  std::size_t length() const { return log_probabilities.rows(); }
  std::size_t states(std::size_t /*step*/) const { return (2 * transcript.size()) + 1; }
  double unary(std::size_t step, std::size_t state) const {
    return log_probabilities(step, label(state));
  }

  /// Stay, move on, or skip the blank between two labels that differ.
  double pairwise(std::size_t /*step*/, std::size_t from, std::size_t to) const {
    return only_if(to == from || to == from + 1 || (to == from + 2 && label(to) != label(from)));
  }

  /// The blanks at either end may be left out.
  static double initial(std::size_t state) { return only_if(state < 2); }
  double final(std::size_t state) const { return only_if(state + 2 >= states(0)); }

  static bool constant_transitions() { return true; }
  void for_each_arc(std::size_t step, auto visit) const {
    for (std::size_t from = 0; from < states(step); ++from) {
      for (std::size_t to = from; to <= from + 2 && to < states(step); ++to) {
        visit(from, to, pairwise(step, from, to));
      }
    }
  }

  static double only_if(bool allowed) { return allowed ? 0 : -trellis::infinity<double>; }
};
static_assert(trellis::Chain<Alignment>);

}  // namespace ctc
