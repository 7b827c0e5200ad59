#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <set>
#include <span>
#include <trellis/semirings/detail/incoming_arcs.hpp>
#include <trellis/table.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace trellis::detail {

/// Lists distinct label sequences by their best paths, from the messages of one max-plus sweep.
///
/// It searches the tree of label suffixes. A suffix holds, for each state that it may start in, how
/// much worse than the best path the best one through that state and suffix is. The messages make
/// this bound exact, so the search walks from a branch straight to step 0 and finds a new sequence.
class LabelSearch {
 public:
  struct Found {
    std::vector<State> states;
    double loss;
  };

  /// `messages` are the relative forward messages of a chain that has a path.
  LabelSearch(const Source<double>& source, Table<double> messages, std::span<const State> labels)
      : messages_(std::move(messages)),
        labels_(labels),
        arcs_(source),
        slot_(messages_.columns(), absent) {}

  std::vector<Found> best(std::size_t n) && {
    std::vector<Found> found;
    if (n == 0) return found;
    entries_.push_back({0, 0, 0});
    room_ = n - 1;
    found.push_back(complete({0, 1}, messages_.rows()));
    while (!branches_.empty()) {
      const Branch branch = branches_.extract(branches_.begin()).value();
      --room_;
      extend(branch.suffix, branch.step);
      found.push_back(complete(keep(branch.label), branch.step));
    }
    return found;
  }

 private:
  static constexpr std::size_t absent = ~std::size_t{0};

  struct Entry {
    double loss;
    State state;
    std::size_t next;  ///< The entry of the step after.
  };

  /// A label at `step` in front of a suffix, which is a range of entries.
  struct Branch {
    double loss;
    std::size_t step;
    State label;
    StepRange suffix;

    bool operator<(const Branch& other) const { return loss < other.loss; }
  };

  /// What is worse than this can no longer make the list.
  double cutoff() const {
    return room_ > 0 && branches_.size() == room_ ? branches_.rbegin()->loss : infinity<double>;
  }

  /// Finds the states at `step` that lead into a suffix, by label and then best first.
  void extend(StepRange suffix, std::size_t step) {
    arcs_.load(step);
    options_.clear();
    const auto score = [&](const Arc<double>& arc) {
      return messages_(step, arc.from) + arc.log_weight;
    };
    for (std::size_t next = suffix.first; next < suffix.end; ++next) {
      const auto arcs = arcs_.into(entries_[next].state);
      double peak = -infinity<double>;
      for (const auto& arc : arcs) peak = max(peak, score(arc));
      for (const auto& arc : arcs) {
        if (score(arc) == -infinity<double>) continue;
        const Entry option{entries_[next].loss + (peak - score(arc)), arc.from, next};
        if (slot_[arc.from] == absent) {
          slot_[arc.from] = options_.size();
          options_.push_back(option);
        } else if (option.loss < options_[slot_[arc.from]].loss) {
          options_[slot_[arc.from]] = option;
        }
      }
    }
    for (const Entry& option : options_) slot_[option.state] = absent;
    std::ranges::sort(options_, {}, [&](const Entry& option) {
      return std::tuple(labels_[option.state], option.loss, option.state);
    });
  }

  /// Makes a suffix of the options that have this label.
  StepRange keep(State label) {
    const std::size_t first = entries_.size();
    for (const Entry& option : options_) {
      if (labels_[option.state] != label) continue;
      if (entries_.size() == first || option.loss <= cutoff()) entries_.push_back(option);
    }
    return {first, entries_.size()};
  }

  /// Follows the best labels from a suffix that starts at `step`, and notes the other branches.
  Found complete(StepRange suffix, std::size_t step) {
    while (step-- > 0) {
      extend(suffix, step);
      const State chosen = labels_[std::ranges::min(options_, {}, &Entry::loss).state];
      for (std::size_t i = 0; i < options_.size(); ++i) {
        const State label = labels_[options_[i].state];
        const bool leads = i == 0 || label != labels_[options_[i - 1].state];
        if (!leads || label == chosen || room_ == 0 || options_[i].loss >= cutoff()) continue;
        branches_.insert({options_[i].loss, step, label, suffix});
        if (branches_.size() > room_) branches_.erase(std::prev(branches_.end()));
      }
      suffix = keep(chosen);
    }
    Found path{{}, entries_[suffix.first].loss};
    for (std::size_t at = suffix.first; at != 0; at = entries_[at].next) {
      path.states.push_back(entries_[at].state);
    }
    return path;
  }

  Table<double> messages_;
  std::span<const State> labels_;
  IncomingArcs<double> arcs_;
  std::vector<Entry> entries_;  ///< The first stands for the end of the chain.
  std::multiset<Branch> branches_;
  std::size_t room_ = 0;  ///< How many more sequences are wanted.
  std::vector<Entry> options_;
  std::vector<std::size_t> slot_;  ///< For each state, its place among the options.
};

}  // namespace trellis::detail
