#pragma once

#include <cstddef>
#include <trellis/batch.hpp>
#include <trellis/detail/schedule.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/detail/sweep.hpp>
#include <trellis/isa.hpp>
#include <trellis/semiring.hpp>
#include <vector>

namespace trellis {
namespace detail {

template <class L>
class TotalPass {
 public:
  static constexpr bool looks_ahead = false;

  TotalPass(const typename L::Ring& semiring, const Source<typename L::Real>& source,
            std::vector<typename L::Value>& totals)
      : sweep_(semiring, source), totals_(totals) {}

  bool run(Group group) {
    if (!sweep_.run(group, unobserved, unobserved)) return false;
    for (std::size_t lane = 0; lane < group.size(); ++lane) {
      if (group[lane].is_last_piece()) totals_[group[lane].sequence] = sweep_.total(lane);
    }
    return true;
  }

 private:
  Sweep<L, Direction::forward> sweep_;
  std::vector<typename L::Value>& totals_;
};

template <Semiring S>
struct TotalJob {
  using Result = std::vector<ValueOf<S>>;
  const S& semiring;
  const Source<RealOf<S>>& source;

  template <Isa isa>
  Result run() const {
    Result totals(source.sequences().size());
    schedule<TotalPass, isa>(semiring, source, totals);
    return totals;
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
