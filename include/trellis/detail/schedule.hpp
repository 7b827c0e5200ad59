#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <trellis/detail/layout.hpp>
#include <trellis/detail/plan.hpp>
#include <trellis/detail/seams.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/window.hpp>
#include <trellis/threads.hpp>
#include <vector>

namespace trellis::detail {

/// A query's pass in layout L, tried on ordinary numbers first where the semiring allows that.
template <class L, class Query>
class GuardedPass {
  using S = typename L::Ring;
  static constexpr bool lowers = Lowerable<S> && L::width > 1;
  using Quick = std::conditional_t<lowers, typename L::template With<Lowered<S>>, L>;

 public:
  explicit GuardedPass(Query& query) : query_(query) {}

  void run(Group group) {
    if constexpr (lowers) {
      if (!quick_) quick_.emplace(Lowered<S>{query_.semiring}, query_);
      quick_held_ = quick_->run(group);
      if (quick_held_) return;
    }
    if (!exact_) exact_.emplace(query_.semiring, query_);
    exact_->run(group);
  }

  auto& summary(std::size_t lane) {
    return (quick_held_ ? quick_->summary(lane) : exact_->summary(lane));
  }

 private:
  Query& query_;
  std::optional<typename Query::template Pass<Quick>> quick_;
  std::optional<typename Query::template Pass<L>> exact_;
  bool quick_held_ = false;
};

/// Passes and their workspaces, made on demand and lent to one thread at a time.
template <class Pass, class Query>
class PassPool {
 public:
  explicit PassPool(Query& query) : query_(query) {}

  template <class Use>
  void lend(Use use) {
    std::unique_ptr<Pass> pass;
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      pass = std::move(idle_.back());
      idle_.pop_back();
    }
    if (!pass) pass = std::make_unique<Pass>(query_);
    use(*pass);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(pass));
  }

 private:
  Query& query_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Pass>> idle_;
};

/// Runs a query over every sequence of its source. The Query has
///
///   semiring, source
///   keeps_messages                   whether its passes come back over the forward messages
///   Pass<Layout>(semiring, query)    with `run(group)`, and then `summary(lane)`
///   join(summary, next)              appends the next piece; false if the seam between them fails
///   finish(window, summary, task)    takes the summary of a whole sequence
template <Isa isa, class Query>
class Schedule {
  using S = std::remove_cvref_t<decltype(Query::semiring)>;
  using Summary = typename Query::Summary;
  using Single = SingleLayout<S, isa>;
  static constexpr bool vectorised = Vectorisable<S, isa>;
  using Several = std::conditional_t<vectorised, Layout<S, isa, Across::sequences>, Single>;

 public:
  explicit Schedule(Query& query) : query_(query), single_(query), several_(query) {
    const auto& source = query.source;
    const bool lanes =
        vectorised && source.constant_transitions() && time_invariant(query.semiring);
    const std::size_t states = source.states(0);
    planner_ = {lanes ? Several::sequences : 1, states, lanes && Cuttable<S>,
                Query::keeps_messages ? states * sizeof(typename Several::Pack) : 0};
    // A semiring that takes the site, or owns memory, may call code that is not ready for threads.
    parallel_ =
        source.thread_safe() && Flat<ValueOf<S>, RealOf<S>> && time_invariant(query.semiring);
  }

  void run() {
    std::vector<Window> sequences;
    sequences.reserve(query_.source.sequences().size());
    for (const StepRange steps : query_.source.sequences()) {
      sequences.push_back(Window::over(sequences.size(), steps));
    }
    const std::vector<Group> groups = planner_.groups(sequences);
    const auto tasks = planner_.tasks(groups, query_.source.length());
    for_each_task(tasks.size(), parallel_, [&](std::size_t task) {
      for (const Group group : tasks[task]) {
        if (group.size() > 1) {
          run_whole(several_, group, task);
        } else if (!run_cut(group[0], task)) {
          run_whole(single_, group, task);
        }
      }
    });
  }

 private:
  void run_whole(auto& pool, Group group, std::size_t task) {
    pool.lend([&](auto& pass) {
      pass.run(group);
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        query_.finish(group[lane], pass.summary(lane), task);
      }
    });
  }

  /// Runs a long sequence as overlapping pieces. Each starts from nothing, on the bet that the
  /// chain forgets its start within `memory` steps, and every seam is checked. The first pieces are
  /// short, to lose that bet cheaply, and the rest get twice the margin. It tries ever longer
  /// memories while they, and the work lost so far, are small beside the sequence.
  bool run_cut(const Window& sequence, std::size_t task) {
    if constexpr (vectorised && Cuttable<S>) {
      const StepRange whole = sequence.whole;
      std::size_t spent = 0;
      for (std::size_t memory = 16;
           planner_.worth_cutting(whole.length(), memory) && spent <= whole.length(); memory *= 2) {
        const StepRange trial{whole.first, whole.first + (planner_.lanes * memory)};
        auto summary = run_pieces(sequence, trial, planner_.lanes, memory, spent);
        if (!summary) continue;
        const StepRange rest{trial.end, whole.end};
        auto more = run_pieces(sequence, rest, planner_.pieces(rest.length(), 2 * memory),
                               2 * memory, spent);
        if (!more || !query_.join(*summary, *more)) continue;
        query_.finish(sequence, *summary, task);
        return true;
      }
    }
    return false;
  }

  /// The summary of `steps`, run as `count` pieces, or nothing if a seam failed.
  std::optional<Summary> run_pieces(const Window& sequence, StepRange steps, std::size_t count,
                                    std::size_t margin, std::size_t& spent) {
    const std::size_t groups = count / Several::sequences;
    std::vector<std::optional<Summary>> parts(std::min(groups, planner_.tasks_for(steps.length())));
    std::atomic<bool> failed = false;
    const auto append = [&](std::optional<Summary>& so_far, Summary& next) {
      if (!so_far) {
        so_far = next;
      } else if (!query_.join(*so_far, next)) {
        failed = true;
      }
    };
    for_each_task(parts.size(), parallel_, [&](std::size_t part) {
      several_.lend([&](auto& pass) {
        std::array<Window, Several::sequences> group;
        const std::size_t end = (part + 1) * groups / parts.size();
        for (std::size_t i = part * groups / parts.size(); i < end && !failed; ++i) {
          for (std::size_t lane = 0; lane < group.size(); ++lane) {
            group[lane] = planner_.piece(sequence, steps, (i * group.size()) + lane, count, margin);
          }
          pass.run(group);
          for (std::size_t lane = 0; lane < group.size(); ++lane)
            append(parts[part], pass.summary(lane));
        }
      });
    });
    for (std::size_t part = 1; part < parts.size() && !failed; ++part)
      append(parts[0], *parts[part]);
    spent += steps.length() / 2;  // On average a failure comes half way, whatever the threads did.
    return failed ? std::nullopt : std::move(parts[0]);
  }

  Query& query_;
  Planner planner_;
  bool parallel_;
  PassPool<GuardedPass<Single, Query>, Query> single_;
  PassPool<GuardedPass<Several, Query>, Query> several_;
};

}  // namespace trellis::detail
