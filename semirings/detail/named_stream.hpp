#pragma once

#include <cstddef>
#include <optional>
#include <trellis/stream.hpp>
#include <utility>

namespace trellis::detail {

/// What the named streams share. `Derived::advance()` takes a step and gives what it settled.
template <class Derived, Semiring S, ChainHolder C, Isa isa>
class NamedStream {
 public:
  /// How many steps have been taken.
  std::size_t steps() const { return stream_.steps(); }

  /// The step at which the sequence became impossible, if it has.
  std::optional<std::size_t> impossible_at() const { return stream_.impossible_at(); }

  /// Adds an observation to the chain, and then does and returns what `advance()` does. If the
  /// chain refuses the observation, the stream is as it was.
  template <class... Observation>
    requires Accepts<C, Observation...>
  auto push(const Observation&... observation) {
    stream_.chain().push(observation...);
    return static_cast<Derived&>(*this).advance();
  }

 protected:
  explicit NamedStream(C chain) : stream_(S{}, std::forward<C>(chain)) {}

  const Stream<S, C, isa>& stream() const { return stream_; }

  /// Takes a step and gives its relative message. Throws ImpossibleSequence.
  std::span<const ValueOf<S>> next_message() {
    stream_.advance();
    stream_.require_possible();
    return stream_.relative();
  }

 private:
  Stream<S, C, isa> stream_;
};

}  // namespace trellis::detail
