#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/adaptor.hpp>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace trellis {

/// The steps from `first` up to but not including `end`.
struct StepRange {
  std::size_t first;
  std::size_t end;

  std::size_t length() const { return end - first; }
};

/// Some consecutive steps of a chain, as a chain with the same initial and final factors.
template <ChainHolder C>
class Slice : public Adaptor<C> {
 public:
  using typename Adaptor<C>::Real;

  Slice(C chain, StepRange steps) : Adaptor<C>(std::forward<C>(chain)), steps_(steps) {}

  std::size_t length() const { return steps_.length(); }
  std::size_t states(std::size_t step) const { return this->base().states(steps_.first + step); }
  Real unary(std::size_t step, std::size_t state) const {
    return this->base().unary(steps_.first + step, state);
  }
  Real pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return this->base().pairwise(steps_.first + step, from, to);
  }
  template <std::invocable<std::size_t, std::size_t, Real> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    Adaptor<C>::for_each_arc(steps_.first + step, visit);
  }

  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const {
    std::array<std::size_t, 256> shifted;
    for (std::size_t done = 0; done < steps.size(); done += shifted.size()) {
      const std::size_t count = std::min(shifted.size(), steps.size() - done);
      for (std::size_t i = 0; i < count; ++i) shifted[i] = steps_.first + steps[done + i];
      Adaptor<C>::fill_unary({shifted.data(), count},
                             {&block(done, 0), block.step_stride, block.state_stride});
    }
  }

 private:
  StepRange steps_;
};

/// Many sequences, laid end to end in one chain. Each gets the chain's initial and final factors,
/// and no pairwise factor joins it to the next. Queries on a batch answer for each sequence.
template <ChainHolder C>
class Batch {
 public:
  using Base = std::remove_cvref_t<C>;

  /// Throws InvalidInput unless the lengths are positive and add up to the chain's.
  Batch(C chain, const std::vector<std::size_t>& lengths) : chain_(std::forward<C>(chain)) {
    if (lengths.empty()) throw InvalidInput("the batch has no sequences; it needs at least one");
    sequences_.reserve(lengths.size());
    std::size_t first = 0;
    for (const std::size_t length : lengths) {
      if (length == 0) {
        throw InvalidInput("sequence {} is empty; each needs at least one step", sequences_.size());
      }
      if (length > chain_.length() - first) {
        throw InvalidInput("sequence {} has length {}, but only {} of the {} steps are left for it",
                           sequences_.size(), length, chain_.length() - first, chain_.length());
      }
      sequences_.push_back({first, first + length});
      first += length;
    }
    if (first != chain_.length()) {
      throw InvalidInput("the lengths add up to {}, but there are {} steps", first,
                         chain_.length());
    }
  }

  const Base& chain() const { return chain_; }
  std::span<const StepRange> sequences() const { return sequences_; }
  std::size_t size() const { return sequences_.size(); }

  /// One sequence as a chain of its own, which refers to this batch.
  Slice<const Base&> operator[](std::size_t index) const { return {chain_, sequences_.at(index)}; }

 private:
  C chain_;
  std::vector<StepRange> sequences_;
};

template <ChainHolder C>
Batch(C&&, const std::vector<std::size_t>&) -> Batch<C>;

/// What most queries take. They give one answer for a chain, and a vector of them for a batch.
template <class Input>
concept ChainOrBatch = Chain<Input> || requires(const Input& batch) {
  requires Chain<typename Input::Base>;
  { batch.sequences() } -> std::same_as<std::span<const StepRange>>;
};

template <ChainOrBatch Input>
const auto& chain_of(const Input& input) {
  if constexpr (Chain<Input>) {
    return input;
  } else {
    return input.chain();
  }
}

template <ChainOrBatch Input>
using ChainOf = std::remove_cvref_t<decltype(chain_of(std::declval<const Input&>()))>;

/// The type of the log-weights of a chain or a batch.
template <ChainOrBatch Input>
using InputReal = ChainReal<ChainOf<Input>>;

/// Applies `finish` to a chain's one result, or to each of a batch's.
template <ChainOrBatch Input, class Results, class Finish>
auto map_results(Results results, Finish finish) {
  if constexpr (Chain<Input>) {
    return finish(std::move(results));
  } else {
    std::vector<decltype(finish(std::move(results[0])))> finished;
    finished.reserve(results.size());
    for (auto&& result : results) finished.push_back(finish(std::move(result)));
    return finished;
  }
}

namespace detail {

/// From one result for each sequence to what the query returns.
template <ChainOrBatch Input, class Result>
auto answer(std::vector<Result> results) {
  if constexpr (Chain<Input>) {
    return Result(std::move(results.front()));
  } else {
    return results;
  }
}

}  // namespace detail

}  // namespace trellis
