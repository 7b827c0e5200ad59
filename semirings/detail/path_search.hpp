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
#include <unordered_map>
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
        best_score_(best.log_probability),
        best_log_posterior_(log_posterior) {
    if (best.states.empty()) return;
    make_room(along_best_, best.states.size());
    for (std::size_t step = 0; step < best.states.size(); ++step) {
      score_options(step, following(best.states, step));
      along_best_[step] = ranking_of(best.states[step]);
    }
    found_.push_back({std::move(best.states), 0});
    offer_cheapest(0, {0, messages_.rows()});
  }

  /// Nothing once the feasible paths have run out.
  std::optional<RankedPath> next() {
    if (given_ == found_.size()) {
      if (taken_) offer_after(*std::exchange(taken_, std::nullopt));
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
    State best;
    State second;
    Real second_loss;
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
    if (last || to != moves_into_ || !constant_) {
      moves_.resize(source_.states(step));
      for (std::size_t from = 0; from < moves_.size(); ++from) {
        moves_[from] = last ? source_.final(from) : source_.pairwise(step, from, to);
      }
      moves_into_ = last ? std::nullopt : std::optional(to);
    }
    scores_.resize(moves_.size());
    for (std::size_t from = 0; from < scores_.size(); ++from) {
      scores_[from] = messages_(step, from) + moves_[from];
    }
  }

  Real loss_of(State state, State best) const {
    return max(scores_[best] - scores_[state], Real{0});
  }

  /// The scored option that comes after `previous`, leaving out the best.
  Option option_after(Option previous, State best) const {
    Option found = none;
    for (State state = 0; state < scores_.size(); ++state) {
      const Option option{loss_of(state, best), state};
      if (state != best && previous < option && option < found) found = option;
    }
    return found;
  }

  /// Of the scored options. `best` settles a tie.
  Ranking ranking_of(State best) const {
    Ranking ranking{best, 0, infinity<Real>};
    for (State state = 0; state < scores_.size(); ++state) {
      const Real loss = state == best ? infinity<Real> : loss_of(state, best);
      const State better = loss < ranking.second_loss ? ~State{0} : 0;  // A branch would miss.
      ranking.second = (state & better) | (ranking.second & ~better);
      ranking.second_loss = min(loss, ranking.second_loss);
    }
    return ranking;
  }

  const Ranking& rank(std::size_t step, State to) {
    return to == following(found_[0].states, step) ? along_best_[step] : rank_elsewhere(step, to);
  }

  [[gnu::noinline]] const Ranking& rank_elsewhere(std::size_t step, State to) {
    const auto [entry, is_new] = elsewhere_.try_emplace((step * messages_.columns()) + to);
    if (!is_new) return entry->second;
    score_options(step, to);
    const auto best = std::ranges::max_element(scores_) - scores_.begin();
    return entry->second = ranking_of(static_cast<State>(best));
  }

  void offer(std::size_t parent, std::size_t step, Option option, StepRange among) {
    if (option.loss == none.loss) return;
    detours_.push({found_[parent].loss + option.loss, parent, step, option, among});
  }

  void offer_cheapest(std::size_t parent, StepRange steps) {
    const auto& states = found_[parent].states;
    Option cheapest = none;
    std::size_t at = 0;
    const State* const own = states.data();
    const State* const best = found_[0].states.data();
    const Ranking* const along_best = along_best_.data();
    const std::size_t last = states.size() - 1;
    for (std::size_t step = steps.first; step < steps.end; ++step) {
      const bool shared = step == last || own[step + 1] == best[step + 1];
      const Ranking& ranking = shared ? along_best[step] : rank_elsewhere(step, own[step + 1]);
      if (ranking.second_loss < cheapest.loss) [[unlikely]] {
        cheapest = {ranking.second_loss, ranking.second};
        at = step;
      }
    }
    offer(parent, at, cheapest, steps);
  }

  /// Follows the cheapest detour.
  void take_detour() {
    const Detour detour = detours_.top();
    detours_.pop();
    std::vector<State> states = found_[detour.parent].states;
    states[detour.step] = detour.option.state;
    // Once the new path meets its parent, the rest is the same.
    for (std::size_t step = detour.step; step-- > 0;) {
      const State from = rank(step, states[step + 1]).best;
      if (std::exchange(states[step], from) == from) break;
    }
    found_.push_back({std::move(states), detour.loss});
    taken_ = detour;
  }

  /// Offers the best of what the last detour stood for, and of its own detours.
  void offer_after(const Detour& detour) {
    const State into = following(found_[detour.parent].states, detour.step);
    offer_cheapest(found_.size() - 1, {0, detour.step});
    offer_cheapest(detour.parent, {detour.among.first, detour.step});
    offer_cheapest(detour.parent, {detour.step + 1, detour.among.end});
    const State best = rank(detour.step, into).best;
    score_options(detour.step, into);
    offer(detour.parent, detour.step, option_after(detour.option, best),
          {detour.step, detour.step + 1});
  }

  const Source<Real>& source_;
  Table<Real> messages_;
  Buffer<Ranking> along_best_;                          ///< By the step left.
  std::unordered_map<std::size_t, Ranking> elsewhere_;  ///< By that and the state entered.
  double best_score_;
  double best_log_posterior_;
  std::vector<Found> found_;
  std::size_t given_ = 0;
  std::priority_queue<Detour> detours_;
  std::optional<Detour> taken_;  ///< Until another path is asked for.
  std::vector<Real> scores_;
  bool constant_ = source_.constant_transitions();
  std::vector<Real> moves_;  ///< Kept while a path stays in one state.
  std::optional<State> moves_into_;
};

}  // namespace trellis::detail
