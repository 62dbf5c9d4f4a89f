// Measures what recording costs on this machine.
#pragma once

#include "common/format/Format.h"

namespace weft {

// It takes about 20 us, and needs a RuntimeScope and traceTiming.cycleCounter.
format::HookCost measureHookCost();

} // namespace weft
