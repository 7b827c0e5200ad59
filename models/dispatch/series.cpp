// What runs down the columns of a series: checks, and the statistics of a fit.
#include <trellis/models/survey.hpp>
#include <trellis/models/weighted_sums.hpp>

#include "compile.hpp"

TRELLIS_COMPILE(trellis::detail::MomentsJob);
TRELLIS_COMPILE(trellis::detail::SurveyJob);
TRELLIS_COMPILE(trellis::detail::SymbolSumsJob);
