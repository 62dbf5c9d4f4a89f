// Notices that this process is a forked child, however it was forked, and lets each part of the
// runtime start afresh. Fork is never held up: no handler of Weft's takes a lock and keeps it.
#pragma once

#include "runtime/support/Linkage.h"

#include <atomic>
#include <cstdint>

namespace weft {

// One more than the parent's.
WEFT_HIDDEN extern std::atomic<std::uint32_t> forkGeneration;

// `inChild` runs in every forked child from now on, inside a RuntimeScope and with no lock held.
void afterEveryFork(void (*inChild)());

// Whether this is a child that has yet to run those functions. The usual answer costs two loads.
bool hasForkedUnnoticed();
// Each outermost RuntimeScope calls this, for the children that skip the C library's handlers.
void noticeFork();
// From now on `fork` runs those functions at once, so that the child lets go of its parent's
// buffers. It takes a lock of the C library's, so a signal handler must not be the first to call it.
void hookFork();

} // namespace weft
