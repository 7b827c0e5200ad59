#pragma once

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
namespace detail {

template <Semiring S>
struct TotalQuery {
  using Summary = Piece<S>;
  static constexpr bool keeps_messages = false;

  const S& semiring;
  const Source<RealOf<S>>& source;
  Buffer<ValueOf<S>> totals;

  template <class L>
  struct Pass {
    Sweep<L, Direction::forward> sweep;

    Pass(const typename L::Ring& ring, const TotalQuery& query) : sweep(ring, query.source) {}
    bool run(Group group) { return sweep.run(group, unobserved, unobserved); }
    Summary& summary(std::size_t lane) { return sweep.piece(lane); }
  };

  bool join(Summary& so_far, const Summary& next) const {
    return join_pieces(semiring, so_far, next);
  }

  void finish(const Window& window, Summary& whole, std::size_t /*task*/) {
    totals[window.sequence] = std::move(whole.gain);
  }
};

template <Semiring S>
struct TotalJob {
  using Result = std::vector<ValueOf<S>>;
  const S& semiring;
  const Source<RealOf<S>>& source;

  template <Isa isa>
  Result run() const {
    TotalQuery<S> query{semiring, source, Buffer<ValueOf<S>>(source.sequences().size())};
    Schedule<isa, TotalQuery<S>>(query).run();
    return Result(std::move_iterator(query.totals.data()),
                  std::move_iterator(query.totals.data() + query.totals.size()));
  }
};

}  // namespace detail

/// The plus, over all paths, of the times of their factors: one value for a chain, and a vector of
/// them for a batch. O(T K^2) time, or O(T arcs), and memory independent of T.
/// Throws InvalidInput for an empty chain, or a log-weight that is NaN or plus infinity.
template <Isa isa = native_isa, Semiring S, ChainOrBatch Input>
auto total(const S& semiring, const Input& input) {
  const auto source = detail::source_of<RealOf<S>>(input);
  return detail::answer<Input>(detail::run<isa>(detail::TotalJob<S>{semiring, source}));
}

}  // namespace trellis
