#include "runtime/record/Events.h"

#include "runtime/core/Binaries.h"
#include "runtime/record/AdaptiveClock.h"
#include "runtime/record/NoteEvents.h"
#include "runtime/record/Recorder.h"
#include "runtime/record/Refill.h"
#include "runtime/support/ThisThread.h"

namespace weft {
namespace {

ThreadLog *ownLog() {
  return thisThread.log && thisThread.log->seal == ThreadLog::Seal ? thisThread.log : openLog();
}

// Null if the event is lost.
RawEvent *reserve(ThreadLog &log, std::size_t slots, std::uint64_t &resumed) {
  const Cursor reserved = log.cursor.advance(slots);
  if (reserved.room() >= static_cast<std::int64_t>(slots)) [[likely]]
    return reserved.next();
  if (reserved.room() > 0)
    std::fill_n(reserved.next(), reserved.room(), Padding);
  return refillAndReserve(log, slots, resumed);
}

void fillPayload(RawEvent &slot, Payload bytes) {
  std::uint8_t raw[sizeof(RawEvent)] = {
      static_cast<std::uint8_t>(bytes.size() << 4 | static_cast<unsigned>(RawKind::Payload))};
  std::ranges::copy(bytes, raw + 1);
  const auto event = std::bit_cast<RawEvent>(raw);
  fill(slot, event.what, event.ticks);
}

// An entry that had to wait for a buffer is stamped after that, so the wait is no part of its call.
// Returns that later reading, or zero.
std::uint64_t append(ThreadLog &log, std::uint64_t what, std::uint64_t ticks,
                     Payload payload = {}) {
  const std::size_t extra = (payload.size() + RawEvent::PayloadBytes - 1) / RawEvent::PayloadBytes;
  std::uint64_t resumed = 0;
  RawEvent *const slots = reserve(log, 1 + extra, resumed);
  if (!slots)
    return 0;
  for (std::size_t index = 0; index < extra; ++index) {
    const Payload rest = payload.subspan(index * RawEvent::PayloadBytes);
    fillPayload(slots[1 + index], rest.first(std::min(rest.size(), RawEvent::PayloadBytes)));
  }
  fill(slots[0], what, resumed && RawEvent{what}.kind() == RawKind::Enter ? resumed : ticks);
  return resumed;
}

// Takes the call's entry back, if nothing has been recorded since.
bool retractEntry(ThreadLog &log, const Frame &frame) {
  const Cursor seen = log.cursor.load();
  if (!log.current || seen.room() < 0 || !seen.next())
    return false;
  RawEvent *entry = seen.next();
  do {
    if (entry-- == log.current->events)
      return false;
  } while (entry->kind() == RawKind::Payload);
  if (entry->what != withKind(frame.identity, RawKind::Enter))
    return false;
  for (RawEvent *slot = entry; slot != seen.next(); ++slot)
    fill(*slot, 0, 0);
  if (!log.cursor.retreat(seen, seen.next() - entry))
    std::fill(entry, seen.next(), Padding);
  return true;
}

bool endsWith(const ThreadLog &log, RawKind kind) {
  const std::span<const RawEvent> events = log.currentEvents();
  return !events.empty() && events.back().kind() == kind;
}

// The mark says what caused this snapshot, and in later ones, why the thread paused.
[[gnu::cold, gnu::noinline]] void takeSnapshotFor(const Frame &frame) {
  const Site *const site = findSite(RawEvent{frame.identity}.function());
  Message text;
  text.add("snapshot: %s was slow", site ? site->facts().name : "a call");
  traceNote({.kind = NoteKind::Mark, .name = text.text()}, nullptr);
  recorder::snapshotForSlowCall();
}

void checkForSlowCall(ThreadLog &log, const Frame &frame, std::uint64_t now) {
  // The callers of a slow call are slow for the same reason, and need no snapshot of their own.
  if (now < frame.startTicks || now - frame.startTicks < traceTiming.slow ||
      frame.startTicks < log.lastSlowTicks)
    return;
  takeSnapshotFor(frame);
  log.lastSlowTicks = log.lastReading = readTicks();
}

} // namespace

void recordEntry(Frame &frame, Payload payload) {
  frame.timing = Timing::Read;
  frame.startTicks = ~std::uint64_t{0};
  ThreadLog *const log = ownLog();
  if (!log)
    return;
  const std::uint64_t ticks =
      traceTiming.adaptive ? adaptiveEntryTicks(*log, frame) : frame.startTicks = readTicks();
  if (const std::uint64_t resumed =
          append(*log, withKind(frame.identity, RawKind::Enter), ticks, payload))
    frame.startTicks = log->lastReading = resumed;
}

void recordExit(const Frame &frame, weft_ending ending, Payload payload) {
  ThreadLog *const log = ownLog();
  if (!log)
    return;
  if (ending == WEFT_THREW && payload.empty()) [[unlikely]]
    return recordExitByException(frame);
  const std::uint64_t ticks = traceTiming.adaptive ? adaptiveExitTicks(*log, frame) : readTicks();
  if (traceTiming.min && ticks - frame.startTicks < traceTiming.min && retractEntry(*log, frame))
    return;
  constexpr RawKind Kinds[] = {RawKind::Return, RawKind::Throw, RawKind::Cancel};
  append(*log, withKind(frame.identity, Kinds[ending]), ticks, payload);
  // The exact shortcut keeps no start, and is not taken when there is a limit.
  if (ticks && frame.route != Route::RecordExact)
    checkForSlowCall(*log, frame, ticks);
}

void recordNote(Payload payload) {
  if (ThreadLog *const log = ownLog())
    append(*log, withKind(0, RawKind::Note), readTicks(), payload);
}

void recordStackChange(std::uint64_t what, bool isAdvised) {
  ThreadLog *const log = thisThread.log;
  const RawKind kind = RawEvent{what}.kind();
  if (!log || log->seal != ThreadLog::Seal ||
      (!isAdvised && (kind != RawKind::SwitchAway || endsWith(*log, kind))))
    return;
  // The event may go into this buffer or the next.
  log->changedStacks |= kind != RawKind::Land;
  append(*log, what, readTicks());
  log->changedStacks |= kind != RawKind::Land;
}

} // namespace weft
