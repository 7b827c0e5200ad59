#include <trellis/models/forecast.hpp>

namespace trellis {
namespace {

/// Takes states out one by one, from the last, rerouting the moves that passed through each. It
/// never subtracts, so tiny probabilities keep their digits (Grassmann, Taksar and Heyman).
struct Reduction {
  Table<double> moves;
  std::vector<double> mass;  ///< The initial probability that ends up with each state that is left.
  std::vector<double> exit;  ///< Zero for a state that is left: one for each closed set.

  explicit Reduction(const Hmm& model)
      : moves(model.transition()), mass(model.initial()), exit(model.states()) {
    // Only the mean of a duration matters in the long run. The moves to itself are never read.
    for (std::size_t from = 0; from < mass.size() && model.has_durations(); ++from) {
      const double duration = model.stages().durations(from).mean();
      for (double& move : moves.row(from)) move /= duration;
    }
    for (std::size_t state = mass.size(); state-- > 0;) take_out(state);
  }

  bool outlasts(std::size_t other, std::size_t state) const {
    return other < state || (other > state && exit[other] == 0);
  }

  void take_out(std::size_t state) {
    for (std::size_t to = 0; to < mass.size(); ++to) {
      if (outlasts(to, state)) exit[state] += moves(state, to);
    }
    for (std::size_t to = 0; to < mass.size() && exit[state] > 0; ++to) {
      if (!outlasts(to, state)) continue;
      const double share = moves(state, to) / exit[state];
      mass[to] += mass[state] * share;
      for (std::size_t from = 0; from < state; ++from)
        moves(from, to) += moves(from, state) * share;
    }
  }

  /// Puts the states back, to find the distribution within the closed set of one that was left.
  std::vector<double> within_set_of(std::size_t left) const {
    std::vector<double> shares(mass.size());
    shares[left] = 1;
    for (std::size_t state = left + 1; state < shares.size(); ++state) {
      double entry = 0;
      for (std::size_t from = 0; from < state; ++from) entry += shares[from] * moves(from, state);
      if (entry == 0 || exit[state] == 0) continue;
      for (double& share : shares) share *= exit[state] / (entry + exit[state]);
      shares[state] = entry / (entry + exit[state]);
    }
    return shares;
  }
};

}  // namespace

std::vector<double> stationary_distribution(const Hmm& model) {
  const Reduction reduced(model);
  std::vector<double> result(model.states());
  for (std::size_t left = 0; left < result.size(); ++left) {
    if (reduced.exit[left] > 0) continue;
    const std::vector<double> shares = reduced.within_set_of(left);
    for (std::size_t state = 0; state < result.size(); ++state) {
      result[state] += reduced.mass[left] * shares[state];
    }
  }
  return result;
}

}  // namespace trellis
