// Reviews are held in hooks, so a thread that calls only dropped functions would never hold another,
// and its ring would show nothing more. So one dropped function, the lookout, keeps a gate that passes
// over most calls and now and then holds a review.
#pragma once

#include "runtime/core/Binaries.h"

namespace weft::lookout {

// These two take the registry's lock. Without its advice there is just no lookout.
void attachAdvice();
void detachAdvice();

// The rest need that lock.

// The lookout's function id, or zero.
std::uint32_t current();
void moveTo(std::uint32_t function);

} // namespace weft::lookout
