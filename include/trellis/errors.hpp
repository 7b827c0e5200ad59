#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <stdexcept>
#include <utility>

namespace trellis {

/// A caller's mistake. The message says where it is, what was found and what was wanted.
class InvalidInput : public std::invalid_argument {
 public:
  template <class... Arguments>
  explicit InvalidInput(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::invalid_argument(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// Thrown by a query that has no answer because every path has zero weight.
class ImpossibleSequence : public std::domain_error {
 public:
  explicit ImpossibleSequence(std::size_t step)
      : std::domain_error(
            fmt::format("the sequence is impossible: no path gets past step {}", step)),
        step_(step) {}

  /// The first step that no path survives, counted from zero.
  std::size_t step() const { return step_; }

 private:
  std::size_t step_;
};

}  // namespace trellis
