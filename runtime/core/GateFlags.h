// The runtime's variable that woven code reads.
#pragma once

#include "runtime/support/Linkage.h"

#include <cstdint>

extern "C" {

// Not zero while some advice needs to hear of jumps, exceptions and marks.
WEFT_EXPORT extern std::uint32_t __weft_active;
}
