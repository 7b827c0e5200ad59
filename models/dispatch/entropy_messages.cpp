// The marginals that the gradient of the entropy is made from.
#include <trellis/messages.hpp>
#include <trellis/semirings/entropy.hpp>

#include "compile.hpp"

using namespace trellis;

TRELLIS_COMPILE(detail::MessagesJob<Entropy<>, detail::Direction::forward>);
TRELLIS_COMPILE(detail::MessagesJob<Entropy<>, detail::Direction::backward>);
