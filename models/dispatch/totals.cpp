// The totals of the built-in semirings that run in lanes.
#include <trellis/semirings/expectation.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/total.hpp>

#include "compile.hpp"

using namespace trellis;

TRELLIS_COMPILE(detail::TotalJob<LogSumExp<>>);
TRELLIS_COMPILE(detail::TotalJob<MaxPlus<>>);
TRELLIS_COMPILE(detail::TotalJob<Expectation<>>);
