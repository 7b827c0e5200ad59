// The sums over a CRF's features.
#include <trellis/models/crf/vector_terms.hpp>

#include "compile.hpp"

TRELLIS_COMPILE(trellis::detail::Terms::Scoring);
TRELLIS_COMPILE(trellis::detail::Terms::Differentiation);
