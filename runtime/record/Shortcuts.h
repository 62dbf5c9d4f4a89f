// The hot path: recording the usual entry or return, with no call, lock or vector register.
//
// Each `try` either records the event or leaves it all to record/Events.h.
// entry/TrampolineX86.cpp does the same in assembly, and must change with this file.
// The caller has checked that thisThread is intact.
#pragma once

#include "runtime/core/Slot.h"
#include "runtime/record/AdaptiveClock.h"
#include "runtime/record/Refill.h"
#include "runtime/support/ThisThread.h"

namespace weft {

// Names the call in its frame, and says how it is to be handled.
inline Route identify(Frame &frame, const Site &site, const void *frameAddress) {
  const SiteState &state = stateOf(site);
  const Route route = state.route();
  frame.identity = identityOf(state.id, frameAddress);
  return isRecording(route) && state.tracesValues() ? Route::RecordValues : route;
}

inline bool isUsable(const ThreadLog *log) { return log && log->seal == ThreadLog::Seal; }

inline ThreadLog *ownLog() { return isUsable(thisThread.log) ? thisThread.log : openLog(); }

// Reserves an event's slots, with `payloadSlots` more that `fillPayload` writes.
template <class Fill>
[[gnu::always_inline]] inline bool tryAppendWith(ThreadLog &log, std::uint64_t what,
                                                 std::uint64_t ticks, std::size_t payloadSlots,
                                                 Fill fillPayload) {
  const std::size_t ownSlots = ticks ? 2 : 1;
  RawSlot *const slots = tryReserve(log.cursor, ownSlots + payloadSlots);
  if (!slots) [[unlikely]]
    return false;
  if (ticks)
    slots[1] = RawSlot::time(ticks);
  fillPayload(slots + ownSlots);
  publish(*slots, what);
  return true;
}

inline bool tryAppendPlain(ThreadLog &log, std::uint64_t what, std::uint64_t ticks) {
  return tryAppendWith(log, what, ticks, 0, [](RawSlot *) {});
}

template <class Append>
[[gnu::always_inline]] inline bool tryEnter(Frame &frame, const Site &site, Route route,
                                            Append tryAppend) {
  ThreadLog *const log = thisThread.log;
  if (!isUsable(log)) [[unlikely]]
    return false;
  frame.route = route;
  const std::uint64_t what = withKind(frame.identity, RawKind::Enter);
  if (route != Route::RecordExact) {
    if (route != Route::RecordAdaptive || --log->callsUntilSample <= 0 ||
        hasTickedSince(*log, log->lastReading)) [[unlikely]]
      return false;
    if (isBrief(stateOf(site))) [[likely]] {
      frame.timing = Timing::Skipped;
      frame.startTicks = log->lastReading;
      return tryAppend(*log, what, 0);
    }
  }
  frame.timing = Timing::Read;
  frame.startTicks = log->lastReading = platform::readCycleCounter();
  return tryAppend(*log, what, frame.startTicks);
}

template <class Append>
[[gnu::always_inline]] inline bool tryLeave(const Frame &frame, Append tryAppend) {
  ThreadLog *const log = thisThread.log;
  if (!isUsable(log)) [[unlikely]]
    return false;
  const std::uint64_t what = withKind(frame.identity, RawKind::Return);
  if (frame.route != Route::RecordAdaptive && frame.route != Route::RecordExact) [[unlikely]]
    return false;
  if (frame.timing == Timing::Skipped) [[likely]]
    return !hasTickedSince(*log, frame.startTicks) && tryAppend(*log, what, 0);
  if (frame.timing == Timing::Sampled)
    return false;
  const std::uint64_t now = log->lastReading = platform::readCycleCounter();
  return now - frame.startTicks < traceTiming.slow && now < log->reviewDue &&
         tryAppend(*log, what, now);
}

} // namespace weft
