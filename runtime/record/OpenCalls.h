// Finds a thread's open calls, for a ring's next buffer and for a forked child.
#pragma once

#include "runtime/record/Recording.h"

namespace weft {

// Brings the log's own stack past its current buffer, which is full.
void followCurrentBuffer(ThreadLog &log);

// The calls that are open now, as format::restate gives them. Only the log's thread may ask.
Array<RawSlot> openCallsOf(ThreadLog &log, Recording &trace);

} // namespace weft
