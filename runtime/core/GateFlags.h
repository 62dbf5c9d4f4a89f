// The runtime's variables that woven code reads.
#pragma once

#include "runtime/support/Linkage.h"

#include <cstdint>

extern "C" {

// The body that a twin is about to call. A gate that finds its own function here clears it and
// lets the call through.
WEFT_EXPORT extern WEFT_THREAD_LOCAL void *__weft_token;

// Not zero while some advice needs to hear of jumps, exceptions and marks.
WEFT_EXPORT extern std::uint32_t __weft_active;
}
