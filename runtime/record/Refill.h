// Gives a thread its log and its next buffer. These are the only waits on the way to the trace.
#pragma once

#include "runtime/record/Dropping.h"

namespace weft {

// Each of these two returns null if the event cannot be recorded, and counts it if that is a loss.
ThreadLog *openLog();
// `resumed` gets the clock's reading after the wait, and before any signal handler can record.
RawSlot *refillAndReserve(ThreadLog &log, std::size_t slots, std::uint64_t &resumed);

// Holds a review before the thread's room is used up.
void holdReview(ThreadLog &log, const dropping::UnrecordedCalls &unrecorded = {});

} // namespace weft
