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
#include <trellis/detail/reach.hpp>
#include <trellis/detail/seams.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/window.hpp>
#include <trellis/threads.hpp>
#include <utility>
#include <vector>

namespace trellis::detail {

/// Naming its type compiles the operations, so a mistake in one is reported from a shallow stack.
template <class S>
auto try_operations(const S& semiring) {
  return semiring.plus(semiring.times(semiring.zero(), semiring.one()), semiring.one());
}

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
///   join(summary, next)              appends the next piece, or returns false if their seam fails
///   finish(window, summary, task)    takes the summary of a whole sequence
template <Isa isa, class Query>
class Schedule {
  using S = std::remove_cvref_t<decltype(Query::semiring)>;
  using Summary = typename Query::Summary;
  using Single = SingleLayout<S, isa>;
  static constexpr bool vectorised = Vectorisable<S, isa>;
  using Several = std::conditional_t<vectorised, Layout<S, isa, Across::sequences>, Single>;
  using Tried = decltype(try_operations(std::declval<typename Several::PackRing>()));

 public:
  explicit Schedule(Query& query) : query_(query), single_(query), several_(query) {
    const auto& source = query.source;
    const bool lanes =
        vectorised && source.constant_transitions() && time_invariant(query.semiring);
    const std::size_t states = source.states(0);
    planner_ = {lanes ? Several::sequences : 1, states, lanes && Cuttable<S>,
                Query::keeps_messages ? states * sizeof(typename Several::Pack) : 0,
                lanes && Cuttable<S> && outgrows_cache(source)};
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
  static bool outgrows_cache(const Source<RealOf<S>>& source) {
    constexpr std::size_t fitting = (std::size_t{1} << 20U) / sizeof(RealOf<S>);
    const std::size_t all = source.states(0) * source.states(0);
    if (all < fitting || source.length() < 32 * Several::sequences) return false;
    std::vector<Arc<RealOf<S>>> arcs;
    source.fill_arcs(0, arcs);
    return 3 * arcs.size() > all;
  }

  void run_whole(auto& pool, Group group, std::size_t task) {
    pool.lend([&](auto& pass) {
      pass.run(group);
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        query_.finish(group[lane], pass.summary(lane), task);
      }
    });
  }

  /// The steps of a sequence, from its start, whose pieces have been joined.
  struct Progress {
    std::optional<Summary> summary;
    std::size_t end;
    std::size_t lost = 0;  ///< The steps that were run in vain.
  };

  /// Runs a long sequence as overlapping pieces. Each starts from nothing, on the bet that the
  /// chain forgets its start within `memory` steps, and every seam is checked. The first pieces are
  /// short, to lose that bet cheaply, and the rest get a wider margin. After a failure it goes on
  /// with twice the memory, while that and the work lost so far are small beside the sequence.
  bool run_cut(const Window& sequence, std::size_t task) {
    if constexpr (vectorised && Cuttable<S>) {
      const StepRange whole = sequence.whole;
      Progress done{std::nullopt, whole.first};
      std::size_t stake = whole.length();
      for (std::size_t memory = 16;
           planner_.worth_cutting(stake, memory) && done.lost <= whole.length(); memory *= 2) {
        const StepRange trial{whole.first, whole.first + (planner_.lanes * memory)};
        if (!done.summary) run_pieces(sequence, trial, planner_.lanes, memory, done);
        if (!done.summary) {
          if (memory == 16 && has_one_way_parts(query_.source)) stake /= 16;  // The odds are poor.
          continue;
        }
        const std::size_t margin = planner_.margin_for(memory);
        const StepRange rest{done.end, whole.end};
        run_pieces(sequence, rest, planner_.pieces(rest.length(), margin), margin, done);
        if (done.end < whole.end) continue;
        query_.finish(sequence, *done.summary, task);
        return true;
      }
    }
    return false;
  }

  /// Runs `steps` as `count` pieces, in parts that are a task each, and appends the parts up to the
  /// first seam that fails. The first part goes on from what is done, to check that seam at once.
  void run_pieces(const Window& sequence, StepRange steps, std::size_t count, std::size_t margin,
                  Progress& done) {
    constexpr std::size_t lanes = Several::sequences;
    const std::size_t groups = count / lanes;
    std::vector<std::optional<Summary>> parts(std::min(groups, planner_.tasks_for(steps.length())));
    const auto first_piece = [&](std::size_t part) { return part * groups / parts.size() * lanes; };
    const auto piece = [&](std::size_t i) {
      return planner_.piece(sequence, steps, i, count, margin);
    };
    // The pieces before a failure always finish, so that threads do not change what is kept.
    std::atomic<std::size_t> failed = count;
    bool taken_up = true;
    for_each_task(parts.size(), parallel_, [&](std::size_t part) {
      several_.lend([&](auto& pass) {
        std::array<Window, lanes> group;
        std::optional<Summary> summary = part == 0 ? done.summary : std::nullopt;
        for (std::size_t i = first_piece(part); i < first_piece(part + 1); i += lanes) {
          if (failed < i) return;
          for (std::size_t lane = 0; lane < lanes; ++lane) group[lane] = piece(i + lane);
          pass.run(group);
          for (std::size_t lane = 0; lane < lanes; ++lane) {
            if (append(summary, pass.summary(lane))) continue;
            if (i + lane == 0) taken_up = false;
            failed = std::min(i, failed.load());
            return;
          }
        }
        parts[part] = std::move(summary);
      });
    });
    if (!taken_up) {  // What was kept may be the side of that seam that is wrong.
      done = {std::nullopt, sequence.whole.first, done.lost + (done.end - sequence.whole.first)};
    }
    if (parts[0]) done.summary.reset();
    std::size_t part = 0;
    for (; part < parts.size() && parts[part] && append(done.summary, *parts[part]); ++part) {
      done.end = piece(first_piece(part + 1) - 1).kept.end;
    }
    if (part == parts.size()) return;
    // A seam between two parts is only checked once they have all run.
    done.lost += parts[part] ? steps.end - done.end : steps.length() / parts.size();
  }

  bool append(std::optional<Summary>& so_far, Summary& next) {
    if (so_far) return query_.join(*so_far, next);
    so_far = next;
    return true;
  }

  Query& query_;
  Planner planner_;
  bool parallel_;
  PassPool<GuardedPass<Single, Query>, Query> single_;
  PassPool<GuardedPass<Several, Query>, Query> several_;
};

}  // namespace trellis::detail
