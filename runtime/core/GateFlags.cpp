#include "runtime/core/GateFlags.h"

std::uint32_t __weft_active;
