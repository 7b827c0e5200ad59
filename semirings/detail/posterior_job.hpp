#pragma once

#include <algorithm>
#include <any>
#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <trellis/detail/schedule.hpp>
#include <trellis/semirings/counts.hpp>
#include <trellis/semirings/detail/posterior_pass.hpp>
#include <trellis/semirings/sum_product.hpp>
#include <utility>
#include <vector>

namespace trellis::detail {

/// Sums up blocks of posterior rows as they are found, in place of keeping them.
template <std::floating_point Real>
struct RowFold {
  std::function<std::any(StepRange, const Table<Real>&)> map;
  std::function<void(std::any&, const std::any&)> merge;
  std::any* result;
};

template <std::floating_point Real>
struct PosteriorRequest {
  Counts counts = Counts::none;
  bool rows = false;
  /// One zeroed table for each step but the last, if pair posteriors are wanted.
  std::span<Table<Real>> pairs = {};
  /// Not together with `rows`.
  const RowFold<Real>* fold = nullptr;
  /// Of the counts and of `pairs`.
  MoveLayout layout = MoveLayout::square;
};

template <std::floating_point Real>
struct PosteriorQuery {
  struct Summary {
    Piece<SumProduct<Real>> forward;
    Piece<SumProduct<Real>> backward;
    std::vector<double> first_row;
    std::vector<double> last_row;
    Table<double> moves;
    std::any folded;
  };
  template <class L>
  using Pass = PosteriorPass<L, PosteriorQuery>;
  static constexpr bool keeps_messages = true;

  SumProduct<Real> semiring;
  const Source<Real>& source;
  PosteriorRequest<Real> request;
  std::size_t states = most_states(source);
  std::vector<Arc<Real>> arcs = {};  ///< Only if the moves are laid out by arc.
  Posteriors<Real> result = {};
  /// Each task has its own sums, which are added in order at the end.
  std::array<ExpectedCounts, most_tasks> pooled = {};
  std::array<std::any, most_tasks> folded = {};

  bool wants_moves() const { return request.counts != Counts::none || !request.pairs.empty(); }

  bool by_arc() const { return request.layout == MoveLayout::by_arc; }
  Table<double> no_moves() const {
    return {by_arc() ? 1 : states, by_arc() ? arcs.size() : states};
  }

  /// The entry of a table of moves for an arc, which is number `index` of its step.
  template <class Moves>
  auto& cell(Moves& moves, const Arc<Real>& arc, std::size_t index) const {
    return by_arc() ? moves(0, index) : moves(arc.from, arc.to);
  }

  /// Pooled counts of a whole group go to its first lane, which saves a table for each sequence.
  bool shares_moves() const { return request.counts == Counts::pooled; }

  void reset(Summary& summary, std::size_t lane) const {
    summary.folded.reset();
    if (request.counts == Counts::none || (lane > 0 && shares_moves())) return;
    if (summary.moves.rows() == 0) summary.moves = no_moves();
    std::ranges::fill(summary.moves.entries(), 0);
  }

  void fold_in(std::any& so_far, std::any next) const {
    if (!so_far.has_value()) {
      so_far = std::move(next);
    } else if (next.has_value()) {
      request.fold->merge(so_far, next);
    }
  }

  bool join(Summary& so_far, Summary& next) const {
    // Both seams are checked before anything changes, as a failure keeps what was joined so far.
    if (!proportion(semiring, so_far.backward.right, next.backward.left) ||
        !join_pieces(semiring, so_far.forward, next.forward)) {
      return false;
    }
    join_pieces(semiring, so_far.backward, next.backward);
    so_far.last_row = next.last_row;
    add(so_far.moves.entries(), next.moves.entries());
    fold_in(so_far.folded, std::move(next.folded));
    return true;
  }

  void finish(const Window& window, Summary& whole, std::size_t task) {
    result.log_likelihood[window.sequence] = log(whole.forward.gain);
    fold_in(folded[task], std::move(whole.folded));
    if (request.counts == Counts::none) return;
    add_counts(request.counts == Counts::pooled ? pooled[task] : result.counts[window.sequence],
               whole.first_row, whole.moves, whole.last_row);
  }

  void finish_all() {
    for (std::any& part : folded) {
      if (part.has_value()) fold_in(*request.fold->result, std::move(part));
    }
    for (const ExpectedCounts& part : pooled) {
      if (!part.initial.empty())
        add_counts(result.counts[0], part.initial, part.transitions, part.occupancy);
    }
    // So far the occupancy has the last visits only. Every other one is followed by a move.
    for (ExpectedCounts& counts : result.counts) {
      for (std::size_t row = 0; row < counts.transitions.rows(); ++row) {
        const auto moves = counts.transitions.row(row);
        for (std::size_t i = 0; i < moves.size(); ++i) {
          counts.occupancy[by_arc() ? arcs[i].from : row] += moves[i];
        }
      }
    }
  }

 private:
  static void add(std::span<double> sums, std::span<const double> terms) {
    for (std::size_t i = 0; i < terms.size(); ++i) sums[i] += terms[i];
  }

  void add_counts(ExpectedCounts& counts, std::span<const double> first, const Table<double>& moves,
                  std::span<const double> last) const {
    if (counts.initial.empty()) {
      counts = {std::vector<double>(states), no_moves(), std::vector<double>(states)};
    }
    add(counts.initial, first);
    add(counts.transitions.entries(), moves.entries());
    add(counts.occupancy, last);
  }
};

template <std::floating_point Real>
struct PosteriorJob {
  using Result = Posteriors<Real>;
  const Source<Real>& source;
  PosteriorRequest<Real> request;

  template <Isa isa>
  Result run() const {
    PosteriorQuery<Real> query{{}, source, request};
    if (query.by_arc()) {
      if (!source.constant_transitions()) {
        throw InvalidInput("moves can be counted by arc only if the transitions are constant");
      }
      source.fill_arcs(0, query.arcs);
    }
    const std::size_t sequences = source.sequences().size();
    Result& result = query.result;
    result.log_likelihood.resize(sequences);
    result.counts.resize(request.counts == Counts::per_sequence ? sequences
                                                                : request.counts == Counts::pooled);
    if (request.rows) {
      result.probabilities = source.constant_transitions()
                                 ? Table<Real>::for_overwrite(source.length(), query.states)
                                 : Table<Real>(source.length(), query.states);
    }
    Schedule<isa, PosteriorQuery<Real>>(query).run();
    query.finish_all();
    return std::move(result);
  }
};

template <Isa isa, ChainOrBatch Input>
auto forward_backward(const Input& input, const PosteriorRequest<InputReal<Input>>& request) {
  using Real = InputReal<Input>;
  return run<isa>(PosteriorJob<Real>{source_of<Real>(input), request});
}

}  // namespace trellis::detail
