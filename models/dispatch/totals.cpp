// The totals that the catalogue and the queries on counts and divergences run in lanes.
#include <trellis/semirings/bottleneck.hpp>
#include <trellis/semirings/divergence.hpp>
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/renyi.hpp>
#include <trellis/semirings/second_order.hpp>
#include <trellis/semirings/tempered.hpp>
#include <trellis/total.hpp>

#include "compile.hpp"

using namespace trellis;

TRELLIS_COMPILE(detail::TotalJob<LogSumExp<>>);
TRELLIS_COMPILE(detail::TotalJob<MaxPlus<>>);
TRELLIS_COMPILE(detail::TotalJob<Bottleneck<>>);
TRELLIS_COMPILE(detail::TotalJob<Tempered<>>);
TRELLIS_COMPILE(detail::TotalJob<Renyi<>>);
TRELLIS_COMPILE(detail::TotalJob<Divergence<>>);
TRELLIS_COMPILE(detail::TotalJob<Expectation<double, AnyFeature>>);
TRELLIS_COMPILE(detail::TotalJob<SecondOrder<double, AnyFeature>>);
