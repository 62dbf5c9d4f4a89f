// Decides which events may go without a clock reading.
//
// About one call in SamplePeriod is a sample: it is timed, and its length adjusts its function's
// brevity. Calls to a function that has proved brief are not timed otherwise. The writer
// publishes the time now and then. The first event to see that it is later than the thread's last
// reading takes a new one, so a stall always lies just before a real reading. So does the exit of
// each call that was open at a tick, so a long call has a length even if its function is brief.
#pragma once

#include "runtime/core/Frame.h"
#include "runtime/record/ThreadLog.h"
#include "runtime/record/Timing.h"

namespace weft {

constexpr std::uint64_t BriefNs = 1000;

inline bool hasTickedSince(const ThreadLog &log, std::uint64_t ticks) {
  // A signal handler may have forked, and so wiped the log, since its seal was checked.
  const auto *const tick = __atomic_load_n(&log.coarseTick, __ATOMIC_RELAXED);
  return !tick || ticks < tick->load(std::memory_order_relaxed);
}

constexpr std::uint8_t ProvedBrief = 3;

inline bool isBrief(const SiteState &state) {
  return state.brevity.load(std::memory_order_relaxed) >= ProvedBrief;
}

// These two return the event's ticks, or zero. record/Shortcuts.h has their usual cases inline.
std::uint64_t adaptiveEntryTicks(ThreadLog &log, Frame &frame);
std::uint64_t adaptiveExitTicks(ThreadLog &log, const Frame &frame);

} // namespace weft
