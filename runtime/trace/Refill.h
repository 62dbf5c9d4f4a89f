// Gives a thread its log and its next buffer. These are the only waits on the way to the trace.
#pragma once

#include "runtime/trace/ThreadLog.h"

namespace weft {

// Each of these two returns null if the event cannot be recorded, and counts it if that is a loss.
ThreadLog *openLog();
RawEvent *refillAndReserve(ThreadLog &log, std::size_t slots);

// Gives a forked child's thread a log that starts inside these calls. It needs a RuntimeScope.
void openInheritedLog(std::span<const format::OpenCall> calls);

} // namespace weft
