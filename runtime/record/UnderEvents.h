// Shows in the trace, and charges to its budget, the time that `under=` takes.
#pragma once

#include "runtime/core/Slot.h"

namespace weft {

WEFT_HIDDEN extern const UnderCosts tracedUnderCosts;

// How long this call has been held up by arming, in nanoseconds. Its entry is stamped that much
// earlier, and then markArming() says why.
std::uint64_t takeArmingDelay(const Frame &frame);
void markArming();

} // namespace weft
