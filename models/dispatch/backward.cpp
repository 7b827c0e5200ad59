// The backward messages behind max-marginals and the hybrid decoder.
#include <trellis/messages.hpp>
#include <trellis/semirings/max_plus.hpp>
#include <trellis/semirings/sum_product.hpp>

#include "compile.hpp"

using namespace trellis;

TRELLIS_COMPILE(detail::MessagesJob<SumProduct<>, detail::Direction::backward>);
TRELLIS_COMPILE(detail::MessagesJob<MaxPlus<>, detail::Direction::backward>);
