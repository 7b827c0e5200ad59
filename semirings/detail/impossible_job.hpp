#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <trellis/detail/sweep.hpp>
#include <trellis/semirings/max_plus.hpp>

namespace trellis::detail {

/// Watches a max-plus sweep for the first message that is all zero.
template <std::floating_point Real>
struct ImpossibleJob {
  using Result = std::optional<std::size_t>;
  const Source<Real>& source;

  template <Isa isa>
  Result run() const {
    Sweep<SingleLayout<MaxPlus<Real>, isa>, Direction::forward> sweep({}, source);
    const Window window = Window::over(0, {0, source.length()});
    std::size_t first = source.length() - 1;  // Final factors count as part of the last step.
    sweep.run({&window, 1}, unobserved, [&](std::size_t step, const auto& seen) {
      const auto alive = [](const auto& pack) { return any(pack > -infinity<Real>); };
      if (step < first && std::ranges::none_of(seen.message(), alive)) first = step;
    });
    return sweep.piece(0).gain == -infinity<Real> ? Result(first) : std::nullopt;
  }
};

}  // namespace trellis::detail
