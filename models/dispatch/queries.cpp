// What the named queries run.
#include <trellis/semirings/queries.hpp>

#include "compile.hpp"

using namespace trellis;

#define TRELLIS_COMPILE_QUERIES(Real)                                                 \
  TRELLIS_COMPILE(detail::TotalJob<SumProduct<Real>>);                                \
  TRELLIS_COMPILE(detail::TotalJob<Entropy<Real>>);                                   \
  TRELLIS_COMPILE(detail::TracebackJob<MaxPlus<Real>>);                               \
  TRELLIS_COMPILE(detail::MessagesJob<SumProduct<Real>, detail::Direction::forward>); \
  TRELLIS_COMPILE(detail::MessagesJob<MaxPlus<Real>, detail::Direction::forward>);    \
  TRELLIS_COMPILE(detail::ImpossibleJob<Real>);                                       \
  TRELLIS_COMPILE(detail::PosteriorJob<Real>)

TRELLIS_COMPILE_QUERIES(double);
TRELLIS_COMPILE_QUERIES(float);
