#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <trellis/batch.hpp>
#include <trellis/detail/schedule.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/sweep.hpp>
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
template <class L>
class TracebackPass {
  using S = typename L::Ring;
  using Value = typename L::Value;
  using N = typename L::N;
  using Pack = typename L::Pack;

 public:
  static constexpr bool looks_ahead = true;

  TracebackPass(const S& semiring, const Source<typename L::Real>& source,
                std::vector<Traced<S>>& paths)
      : semiring_(semiring),
        packed_(rebind<N>(semiring)),
        sweep_(semiring, source),
        incoming_(semiring, source, Direction::forward, 1),
        paths_(paths) {}

  bool run(Group group) {
    if (!sweep_.run(group)) return false;
    trace(group);
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      if (!keep(group[lane], lane)) return false;
    }
    return true;
  }

 private:
  State& traced(std::size_t offset, std::size_t lane) {
    return trace_[(offset * L::sequences) + lane];
  }

  void trace(Group group) {
    const std::size_t length = longest(group);
    make_room(trace_, length * L::sequences);
    std::size_t offset = length - 1;
    std::fill_n(&traced(offset, 0), L::sequences, 0);
    for (std::size_t end = start_traces(group, offset); offset-- > 0;) {
      incoming_.load(group[0].swept.first + offset, group[0].whole.first);
      if constexpr (L::sequences > 1) {
        step_back_together(offset);
        if (offset + 1 == end) end = start_traces(group, offset);
      } else {
        offset = step_back_while_staying(offset);
      }
    }
  }

  /// Picks the last state of the windows that end here, and returns the next shorter length.
  std::size_t start_traces(Group group, std::size_t offset) {
    std::size_t next = 0;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      const std::size_t length = group[lane].swept.length();
      if (length <= offset) next = std::max(next, length);
      if (length != offset + 1) continue;
      const auto ending = sweep_.closing().at(group[lane]);
      traced(offset, lane) = selected(offset, lane, ending, [](std::size_t i) { return i; });
    }
    return next;
  }

  /// Returns the last offset traced. As a loop over a run, a step need not wait for the one before.
  std::size_t step_back_while_staying(std::size_t offset) {
    const State state = traced(offset + 1, 0);
    const bool constant = incoming_.constant();
    while ((traced(offset, 0) = predecessor(offset, 0, state)) == state && constant && offset > 0) {
      --offset;
    }
    return offset;
  }

  /// `selected` in every lane at once, where the transitions are dense enough to gather.
  void step_back_together(std::size_t offset) {
    const std::size_t states = incoming_.output_packs();
    if (columns_.empty() && 8 * incoming_.arcs().size() >= states * states) fill_columns(states);
    State* const choices = &traced(offset, 0);
    const State* const next = &traced(offset + 1, 0);
    if (columns_.empty()) {
      for (std::size_t lane = 0; lane < L::sequences; ++lane)
        choices[lane] = predecessor(offset, lane, next[lane]);
      return;
    }
    std::array<const Value*, L::sequences> columns;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < L::sequences; ++lane)
      columns[lane] = &columns_[next[lane] * states];
    const Pack* const row = sweep_.row(offset);
    Pack best = packed_.zero();
    N choice = 0;
    N state = 0;
    for (std::size_t i = 0; i < states; ++i, state += 1) {
      const Pack better = packed_.plus(best, packed_.times(row[i], gather<N, Pack>(columns, i)));
      choice = select(same_lanes<N>(better, best), choice, state);
      best = better;
    }
    const auto chosen = fields_of<typename L::Real>(choice);
    for (std::size_t lane = 0; lane < L::sequences; ++lane)
      choices[lane] = static_cast<int>(chosen[lane]);
  }

  [[gnu::noinline]] void fill_columns(std::size_t states) {
    columns_.assign(states * states, semiring_.zero());
    const auto arcs = incoming_.arcs();
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      columns_[(arcs[i].to * states) + arcs[i].from] = incoming_.weight_of(i);
    }
  }

  State predecessor(std::size_t offset, std::size_t lane, State state) const {
    const Panel& panel = incoming_.pattern().panels[state];
    const State* const inputs = incoming_.pattern().inputs.data() + panel.rows;
    return selected(offset, lane, {incoming_.weights() + panel.weights, panel.depth},
                    [inputs](std::size_t i) { return inputs[i]; });
  }

  /// The lowest state whose message times its factor is what plus selects.
  template <class StateOf>
  State selected(std::size_t offset, std::size_t lane, std::span<const Value> factors,
                 StateOf state_of) const {
    const auto* const row = sweep_.row(offset);
    Value best = semiring_.zero();
    State choice = 0;
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const auto state = static_cast<State>(state_of(i));
      Value better = semiring_.plus(best, semiring_.times(L::get(row, state, lane), factors[i]));
      const State unchanged = same_value<S>(better, best) ? ~State{0} : 0;  // A branch would miss.
      choice = (choice & unchanged) | (state & ~unchanged);
      best = std::move(better);
    }
    return choice;
  }

  /// A piece's path holds only if it leads to the state that the next piece starts in.
  bool keep(const Window& window, std::size_t lane) {
    const std::size_t first = window.kept.first - window.swept.first;
    const std::size_t end = window.kept.end - window.swept.first;
    if (!window.is_first_piece() && traced(first, lane) != expected_) return false;
    Traced<S>& path = paths_[window.sequence];
    path.states.resize(window.whole.length());
    State* state = &path.states[window.kept.first - window.whole.first];
    for (std::size_t offset = first; offset < end; ++offset) *state++ = traced(offset, lane);
    if (window.is_last_piece()) {
      path.value = sweep_.total(lane);
      if (same_value<S>(path.value, semiring_.zero())) path.states = {};
    } else {
      expected_ = traced(end, lane);
    }
    return true;
  }

  S semiring_;
  typename L::PackRing packed_;
  KeptSweep<L> sweep_;
  Transitions<SingleLayout<S, Isa::scalar>> incoming_;
  Buffer<Value> columns_;  ///< The transitions, to by from.
  std::vector<Traced<S>>& paths_;
  Buffer<State> trace_;
  State expected_ = 0;
};

template <Selective S>
struct TracebackJob {
  using Result = std::vector<Traced<S>>;
  const S& semiring;
  const Source<RealOf<S>>& source;

  template <Isa isa>
  Result run() const {
    Result paths(source.sequences().size());
    schedule<TracebackPass, isa>(semiring, source, paths);
    return paths;
  }
};

}  // namespace detail

/// The total and a path that achieves it, for a chain or for each sequence of a batch. Ties go to
/// the lowest state, from the last step back. O(T K^2) time and at most O(T K) memory.
template <Isa isa = native_isa, Selective S, ChainOrBatch Input>
auto traceback(const S& semiring, const Input& input) {
  const auto source = detail::source_of<RealOf<S>>(input);
  return detail::answer<Input>(detail::run<isa>(detail::TracebackJob<S>{semiring, source}));
}

}  // namespace trellis
