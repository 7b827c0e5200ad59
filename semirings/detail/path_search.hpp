#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <queue>
#include <trellis/detail/source.hpp>
#include <trellis/path.hpp>
#include <trellis/table.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace trellis::detail {

/// Lists paths in order of score, from the messages of one max-plus sweep.
///
/// Every path but the best is a detour from an earlier one: it shares that one's ending, comes into
/// it from another state, and reaches that state in the best way. The messages give the loss of
/// each detour, so the next path is the cheapest detour not yet taken. It costs O(T) time and
/// memory, and O(K) for each state and step that no earlier path has visited.
template <std::floating_point Real>
class PathSearch {
 public:
  /// `messages` are the relative forward messages. `best` is a best path, with its posterior.
  PathSearch(const Source<Real>& source, Table<Real> messages, Path best, double log_posterior)
      : source_(source),
        messages_(std::move(messages)),
        rankings_(messages_.rows(), messages_.columns()),
        best_score_(best.log_probability),
        best_log_posterior_(log_posterior) {
    if (best.states.empty()) return;
    for (std::size_t step = 0; step < best.states.size(); ++step) {
      rank(step, following(best.states, step), best.states[step]);
    }
    found_.push_back({std::move(best.states), 0});
    offer_cheapest(0, {0, messages_.rows()});
  }

  /// Nothing once the feasible paths have run out.
  std::optional<RankedPath> next() {
    if (given_ == found_.size()) {
      if (detours_.empty()) return std::nullopt;
      take_detour();
    }
    const Found& path = found_[given_++];
    return RankedPath{{path.states, best_score_ - path.loss},
                      std::exp(best_log_posterior_ - path.loss)};
  }

 private:
  struct Found {
    std::vector<State> states;
    double loss;
  };

  /// A state to come from, and how much worse it is than the best.
  struct Option {
    double loss;
    State state;

    bool operator<(const Option& other) const {
      return std::tie(loss, state) < std::tie(other.loss, other.state);
    }
  };

  /// The two best ways into a state.
  struct Ranking {
    bool known = false;
    State best = 0;
    State second = 0;
    Real second_loss = infinity<Real>;
  };

  struct Detour {
    double loss;
    std::size_t parent;
    std::size_t step;
    Option option;
    StepRange among;  ///< The steps that this was the cheapest detour of.

    bool operator<(const Detour& other) const {
      return std::tie(loss, parent, step) > std::tie(other.loss, other.parent, other.step);
    }
  };

  static constexpr Option none{infinity<double>, 0};

  /// The end of the chain counts as state 0 of one more step.
  static State following(const std::vector<State>& states, std::size_t step) {
    return step + 1 < states.size() ? states[step + 1] : 0;
  }

  /// Scores each way from `step` into `to`.
  void score_options(std::size_t step, State to) {
    const bool last = step + 1 == messages_.rows();
    scores_.resize(source_.states(step));
    for (std::size_t from = 0; from < scores_.size(); ++from) {
      scores_[from] =
          messages_(step, from) + (last ? source_.final(from) : source_.pairwise(step, from, to));
    }
  }

  /// The scored option that comes after `previous`, leaving out the best.
  Option option_after(Option previous, State best) const {
    Option found = none;
    for (State state = 0; state < scores_.size(); ++state) {
      const Option option{std::max<Real>(scores_[best] - scores_[state], 0), state};
      if (state != best && previous < option && option < found) found = option;
    }
    return found;
  }

  /// `best` settles a tie in favour of the path that the search started from.
  const Ranking& rank(std::size_t step, State to, std::optional<State> best = std::nullopt) {
    Ranking& ranking = rankings_(step, to);
    if (ranking.known) return ranking;
    score_options(step, to);
    if (!best) best = static_cast<State>(std::ranges::max_element(scores_) - scores_.begin());
    const Option second = option_after({-1, 0}, *best);
    return ranking = {true, *best, second.state, static_cast<Real>(second.loss)};
  }

  void offer(std::size_t parent, std::size_t step, Option option, StepRange among) {
    if (option.loss == none.loss) return;
    detours_.push({found_[parent].loss + option.loss, parent, step, option, among});
  }

  void offer_cheapest(std::size_t parent, StepRange steps) {
    const auto& states = found_[parent].states;
    Option cheapest = none;
    std::size_t at = 0;
    for (std::size_t step = steps.first; step < steps.end; ++step) {
      const Ranking& ranking = rankings_(step, following(states, step));
      if (ranking.second_loss < cheapest.loss) {
        cheapest = {ranking.second_loss, ranking.second};
        at = step;
      }
    }
    offer(parent, at, cheapest, steps);
  }

  /// Follows the cheapest detour, and offers the best of what it stood for and of its own detours.
  void take_detour() {
    const Detour detour = detours_.top();
    detours_.pop();
    std::vector<State> states = found_[detour.parent].states;
    const State into = following(states, detour.step);
    states[detour.step] = detour.option.state;
    // Once the new path meets its parent, the rest is the same.
    for (std::size_t step = detour.step; step-- > 0;) {
      const State from = rank(step, states[step + 1]).best;
      if (std::exchange(states[step], from) == from) break;
    }
    found_.push_back({std::move(states), detour.loss});

    offer_cheapest(found_.size() - 1, {0, detour.step});
    offer_cheapest(detour.parent, {detour.among.first, detour.step});
    offer_cheapest(detour.parent, {detour.step + 1, detour.among.end});
    score_options(detour.step, into);
    offer(detour.parent, detour.step,
          option_after(detour.option, rankings_(detour.step, into).best),
          {detour.step, detour.step + 1});
  }

  const Source<Real>& source_;
  Table<Real> messages_;
  Table<Ranking> rankings_;  ///< By the step left and the state entered.
  double best_score_;
  double best_log_posterior_;
  std::vector<Found> found_;
  std::size_t given_ = 0;
  std::priority_queue<Detour> detours_;
  std::vector<Real> scores_;
};

}  // namespace trellis::detail
