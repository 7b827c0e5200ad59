// What the named streams run.
#include <trellis/detail/stepper.hpp>
#include <trellis/semirings/detail/best_move.hpp>
#include <trellis/semirings/sum_product.hpp>

#include "compile.hpp"

using namespace trellis;

TRELLIS_COMPILE(detail::StepperJob<SumProduct<>>);
TRELLIS_COMPILE(detail::StepperJob<detail::BestMove<>>);
