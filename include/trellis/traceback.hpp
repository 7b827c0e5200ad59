#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <trellis/batch.hpp>
#include <trellis/detail/kept_sweep.hpp>
#include <trellis/detail/schedule.hpp>
#include <trellis/detail/shuffle.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/tracer.hpp>
#include <trellis/isa.hpp>
#include <trellis/semiring.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// A total, and a path that achieves it. There are no states if the total is zero().
template <Semiring S>
struct Traced {
  ValueOf<S> value;
  std::vector<State> states;
};

namespace detail {

/// Sweeps forward with no argmax in the loop, and then finds one predecessor for each step.
template <class L, class Query>
class TracebackPass {
 public:
  TracebackPass(const typename L::Ring& semiring, Query& query)
      : query_(query), sweep_(semiring, query.source), tracer_(semiring, query.source) {}

  bool run(Group group) {
    const bool held =
        sweep_.run(group, {kept_offsets(group).first, longest(group)}, [&](Group part) {
          trace(part);
          keep(part);
          return true;
        });
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      std::swap(summaries_[lane].piece, sweep_.piece(lane));
    }
    return held;
  }

  auto& summary(std::size_t lane) { return summaries_[lane]; }

 private:
  /// In lanes, the states stay in the form that the next step back compares them in.
  using Traced = std::conditional_t<L::sequences == 1, State, typename L::N>;

  State traced(std::size_t offset, std::size_t lane) const {
    if constexpr (L::sequences == 1) {
      return trace_[offset];
    } else {
      return static_cast<State>(L::template get<typename L::Real>(&trace_[offset], 0, lane));
    }
  }

  [[gnu::flatten]] void trace(Group group) {
    const std::size_t first = kept_offsets(group).first;
    std::size_t offset = longest(group) - 1;
    make_room(trace_, offset + L::sequences);
    Traced* const trace = trace_.data();
    std::fill_n(trace + offset, L::sequences, 0);
    if (L::sequences > 1 && offset > 0) tracer_.load(group[0], 0);
    [[maybe_unused]] const bool large = query_.source.states(0) >= 32;
    while (offset > first) {
      const std::size_t stop = std::max(start_traces(group, offset), first + 1) - 1;
      for (Traced state = trace[offset]; offset > stop;) {
        if constexpr (L::sequences > 1) {
          --offset;
          if (large) sweep_.prefetch_before(offset);
          trace[offset] = state = tracer_.predecessors(sweep_.row(offset), state);
        } else {
          tracer_.load(group[0], offset - 1);
          // As a loop over a run in one state, a step need not wait for the answer to the last.
          do {
            --offset;
            trace[offset] = tracer_.predecessor(sweep_.row(offset), 0, state);
          } while (trace[offset] == state && tracer_.constant() && offset > stop);
          state = trace[offset];
        }
      }
    }
    start_traces(group, offset);
  }

  /// Picks the last state of the windows that end here, and returns the next shorter length.
  [[gnu::noinline]] std::size_t start_traces(Group group, std::size_t offset) {
    std::size_t next = 0;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const Window& window = group[lane];
      if (window.swept.length() <= offset) next = std::max(next, window.swept.length());
      if (window.swept.length() != offset + 1) continue;
      // Between checkpoints, the segment after this one has already been traced.
      const State last =
          L::sequences == 1 && !window.is_last_piece()
              ? summaries_[0].first
              : tracer_.last_state(sweep_.row(offset), lane, sweep_.closing().at(window));
      if constexpr (L::sequences == 1) {
        trace_[offset] = last;
      } else {
        set_lane<Traced>(trace_[offset], lane, static_cast<typename L::Real>(last));
      }
    }
    return next;
  }

  void keep(Group group) {
    const StepRange offsets = kept_offsets(group);
    std::array<LaneTarget<State>, L::sequences> targets{};
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const Window& window = group[lane];
      const std::size_t first = window.kept.first - window.swept.first;
      const std::size_t end = window.kept.end - window.swept.first;
      targets[lane] = {
          &query_.paths[window.sequence].states[window.kept.first - window.whole.first],
          first - offsets.first, end - offsets.first};
      summaries_[lane].first = traced(first, lane);
      if (!window.is_last_piece()) summaries_[lane].next = traced(end, lane);
    }
    if constexpr (L::sequences == 1) {
      std::copy_n(&trace_[offsets.first], offsets.length(), targets[0].row);
    } else {
      write_columns(&trace_[offsets.first], targets);
    }
  }

  Query& query_;
  KeptSweep<L> sweep_;
  Tracer<L> tracer_;
  Buffer<Traced> trace_;
  std::array<typename Query::Summary, L::sequences> summaries_{};
};

template <Selective S>
struct TracebackQuery {
  struct Summary {
    Piece<S> piece;
    State first;
    State next;  ///< The state that the path leads to in the next piece.
  };
  template <class L>
  using Pass = TracebackPass<L, TracebackQuery>;
  static constexpr bool keeps_messages = true;

  const S& semiring;
  const Source<RealOf<S>>& source;
  std::vector<Traced<S>> paths;

  bool join(Summary& so_far, const Summary& next) const {
    if (so_far.next != next.first || !join_pieces(semiring, so_far.piece, next.piece)) return false;
    so_far.next = next.next;
    return true;
  }

  void finish(const Window& window, Summary& whole, std::size_t /*task*/) {
    Traced<S>& path = paths[window.sequence];
    path.value = std::move(whole.piece.gain);
    if (same_value<S>(path.value, semiring.zero())) path.states = {};
  }
};

template <Selective S>
struct TracebackJob {
  using Result = std::vector<Traced<S>>;
  const S& semiring;
  const Source<RealOf<S>>& source;

  template <Isa isa>
  Result run() const {
    TracebackQuery<S> query{semiring, source, {}};
    query.paths.reserve(source.sequences().size());
    for (const StepRange steps : source.sequences()) {
      query.paths.push_back({semiring.zero(), std::vector<State>(steps.length())});
    }
    Schedule<isa, TracebackQuery<S>>(query).run();
    return std::move(query.paths);
  }
};

}  // namespace detail

/// The total and a path that achieves it, for a chain or for each sequence of a batch. Ties go to
/// the lowest state, from the last step back. O(T K^2) time and O(K sqrt T) memory beyond the path.
template <Isa isa = native_isa, Selective S, ChainOrBatch Input>
auto traceback(const S& semiring, const Input& input) {
  const auto source = detail::source_of<RealOf<S>>(input);
  return detail::answer<Input>(detail::run<isa>(detail::TracebackJob<S>{semiring, source}));
}

}  // namespace trellis
