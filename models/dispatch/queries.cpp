// What the named queries run.
#include <trellis/semirings/queries.hpp>

#include "compile.hpp"

using namespace trellis;

TRELLIS_COMPILE(detail::TotalJob<SumProduct<double>>);
TRELLIS_COMPILE(detail::TotalJob<Entropy<double>>);
TRELLIS_COMPILE(detail::TracebackJob<MaxPlus<double>>);
TRELLIS_COMPILE(detail::MessagesJob<SumProduct<double>, detail::Direction::forward>);
TRELLIS_COMPILE(detail::MessagesJob<MaxPlus<double>, detail::Direction::forward>);
TRELLIS_COMPILE(detail::ImpossibleJob<double>);
TRELLIS_COMPILE(detail::PosteriorJob<double>);

TRELLIS_COMPILE(detail::TotalJob<SumProduct<float>>);
TRELLIS_COMPILE(detail::TotalJob<Entropy<float>>);
TRELLIS_COMPILE(detail::TracebackJob<MaxPlus<float>>);
TRELLIS_COMPILE(detail::MessagesJob<SumProduct<float>, detail::Direction::forward>);
TRELLIS_COMPILE(detail::MessagesJob<MaxPlus<float>, detail::Direction::forward>);
TRELLIS_COMPILE(detail::ImpossibleJob<float>);
TRELLIS_COMPILE(detail::PosteriorJob<float>);
