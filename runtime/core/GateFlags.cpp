#include "runtime/core/GateFlags.h"

WEFT_THREAD_LOCAL void *__weft_token;
std::uint32_t __weft_active;
