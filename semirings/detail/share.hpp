#pragma once

#include <trellis/semirings/scaled.hpp>

namespace trellis::detail {

/// part / whole as an ordinary number, and zero if both are zero.
template <Number Real>
[[gnu::always_inline]] inline Real share_of(Scaled<Real> part, Scaled<Real> whole) {
  return part.relative_to(Scaled<Real>::finite_level(whole.exponent)) / whole.mantissa;
}

}  // namespace trellis::detail
