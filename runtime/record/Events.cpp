#include "runtime/record/Events.h"

#include "runtime/core/Binaries.h"
#include "runtime/record/AdaptiveClock.h"
#include "runtime/record/NoteEvents.h"
#include "runtime/record/Recorder.h"
#include "runtime/record/Refill.h"
#include "runtime/record/Shortcuts.h"
#include "runtime/record/UnderEvents.h"

namespace weft {
namespace {

void fillPayload(RawSlot *slots, Payload payload) {
  // A whole word at a time, while there is one to read.
  for (std::uint64_t word; payload.size() >= sizeof word;
       payload = payload.subspan(RawSlot::PayloadBytes)) {
    std::memcpy(&word, payload.data(), sizeof word);
    *slots++ = {word << 8 | withKind(RawSlot::PayloadBytes << 4, RawKind::Payload)};
  }
  if (!payload.empty())
    *slots = RawSlot::holding(payload);
}

// If it has to wait for a buffer, it returns a reading from after that, and with `restamps` gives the
// event that one. Otherwise it returns zero.
std::uint64_t append(ThreadLog &log, std::uint64_t what, std::uint64_t ticks, Payload payload = {},
                     bool restamps = false) {
  const std::size_t extra = (payload.size() + RawSlot::PayloadBytes - 1) / RawSlot::PayloadBytes;
  if (tryAppendWith(log, what, ticks, extra, [&](RawSlot *slots) { fillPayload(slots, payload); }))
      [[likely]]
    return 0;
  std::uint64_t resumed = 0;
  RawSlot *const slots = refillAndReserve(log, 2 + extra, resumed);
  if (!slots)
    return 0;
  ticks = restamps ? resumed : ticks;
  slots[1] = ticks ? RawSlot::time(ticks) : Padding;
  fillPayload(slots + 2, payload);
  publish(*slots, what);
  return resumed;
}

// The first slot of the thread's latest event, if that is in the current buffer.
RawSlot *latestEvent(const ThreadLog &log, RawSlot *end) {
  while (end != log.current->slots)
    if (!(--end)->belongsToEvent())
      return end;
  return nullptr;
}

// Takes the call's entry back, if nothing has been recorded since.
bool retractEntry(ThreadLog &log, const Frame &frame) {
  const Cursor seen = log.cursor.load();
  if (!log.current || seen.room() < 0 || !seen.next())
    return false;
  RawSlot *const entry = latestEvent(log, seen.next());
  if (!entry || entry->word != withKind(frame.identity, RawKind::Enter))
    return false;
  for (RawSlot *slot = entry; slot != seen.next(); ++slot)
    publish(*slot, 0);
  if (!log.cursor.retreat(seen, seen.next() - entry))
    std::fill(entry, seen.next(), Padding);
  return true;
}

bool endsWith(const ThreadLog &log, RawKind kind) {
  const std::span<RawSlot> events = log.currentEvents();
  const RawSlot *const latest = events.empty() ? nullptr : latestEvent(log, &events.back() + 1);
  return latest && latest->kind() == kind;
}

// The mark says what caused this snapshot, and in later ones, why the thread paused.
[[gnu::cold, gnu::noinline]] void takeSnapshotFor(const Site *site) {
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
  const Site *const site = findSite(RawEvent{frame.identity}.function());
  const Pointcut *const slowIn = traceTiming.slowIn;
  if (slowIn && !(site && slowIn->matches(findBinary(*site)->subjectOf(*site))))
    return;
  takeSnapshotFor(site);
  log.lastSlowTicks = log.lastReading = readTicks();
}

[[gnu::cold]] void recordDelayedEntry(Frame &frame, Payload payload, std::uint64_t delayNs) {
  const std::uint64_t ticks = readTicks() - ticksFor(delayNs);
  if (ThreadLog *const log = ownLog()) {
    append(*log, withKind(frame.identity, RawKind::Enter), frame.startTicks = ticks, payload);
    markArming();
  }
}

// Only one in about this many is charged, for all of them.
constexpr std::uint32_t RetractedPerCharge = 256;

void chargeRetracted(ThreadLog &log, const Frame &frame, std::uint64_t now) {
  if (--log.unrecordedUntilCharge > 0)
    return;
  log.unrecordedUntilCharge = irregular(RetractedPerCharge, now);
  holdReview(log,
             {RawEvent{frame.identity}.function(), RetractedPerCharge, dropping::timedCallNs()});
}

} // namespace

void recordEntry(Frame &frame, Payload payload) {
  frame.timing = Timing::Read;
  frame.startTicks = ~std::uint64_t{0};
  if (const std::uint64_t delayNs = takeArmingDelay(frame)) [[unlikely]]
    return recordDelayedEntry(frame, payload, delayNs);
  ThreadLog *const log = ownLog();
  if (!log)
    return;
  const std::uint64_t ticks =
      traceTiming.adaptive ? adaptiveEntryTicks(*log, frame) : frame.startTicks = readTicks();
  // A wait for a buffer is the caller's time, and no part of this call.
  if (const std::uint64_t resumed =
          append(*log, withKind(frame.identity, RawKind::Enter), ticks, payload, /*restamps=*/true))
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
    return dropping::isOn() ? chargeRetracted(*log, frame, ticks) : void();
  constexpr RawKind Kinds[] = {RawKind::Return, RawKind::Throw, RawKind::Cancel};
  append(*log, withKind(frame.identity, Kinds[ending]), ticks, payload);
  if (ticks)
    checkForSlowCall(*log, frame, ticks);
  if (ticks >= log->reviewDue) [[unlikely]]
    holdReview(*log);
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
