// Finds a thread's open calls without the writer, for a ring's next buffer and for a forked child.
#pragma once

#include "runtime/record/ThreadLog.h"

namespace weft {

// Brings the log's own stack past its current buffer, which is full.
void followCurrentBuffer(ThreadLog &log);

// The calls that are open now. Only the log's thread may ask.
Array<format::OpenCall> openCallsOf(ThreadLog &log, bool isRing);

} // namespace weft
