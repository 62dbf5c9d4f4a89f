#include "runtime/record/Refill.h"

#include "common/format/FollowEvents.h"
#include "common/format/Holes.h"
#include "runtime/platform/Process.h"
#include "runtime/record/OpenCalls.h"
#include "runtime/record/Timing.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/ThisThread.h"

namespace weft {
namespace {

// Beyond one for each thread. When these are all full, traced threads wait for the writer.
constexpr std::size_t SpareBuffers = 24;

// The recording, if an event may go into it now.
Recording *activeRecording() {
  if (thisThread.insideRuntime())
    return nullptr;
  if (hasForkedUnnoticed()) {
    const RuntimeScope noticesFork;
  }
  Recording *const trace = recording.load(std::memory_order_acquire);
  return trace && trace->state != Recording::State::Off ? trace : nullptr;
}

[[gnu::noinline]] void reportLoss(const Recording &trace) {
  const int reason = trace.link.channel()->lossReason();
  report(Message().add("recording has stopped, and the program runs on: cannot extend %s: %s",
                       trace.link.welcome().path,
                       failureText(reason ? reason : WriterLink::WriterIsAbsent)));
}

void countLoss(Recording &trace) {
  if (trace.state != Recording::State::On)
    return;
  std::atomic_ref(trace.link.channel()->header.lostEvents).fetch_add(1, std::memory_order_relaxed);
  if (!trace.hasToldOfLoss && !trace.hasToldOfLoss.exchange(true))
    reportLoss(trace);
}

std::size_t poolLimit(const Recording &trace) {
  if (trace.isRing())
    return BufferPool::NoLimit;
  const std::size_t affordable = trace.settings.maxBytes / 4 / format::BufferBytes;
  return trace.logs.count() + (trace.settings.maxBytes
                                   ? std::clamp<std::size_t>(affordable, 1, SpareBuffers)
                                   : SpareBuffers);
}

RawBuffer *recycleOldest(ThreadLog &log) {
  RawBuffer *const oldest = log.full[0];
  const bool isHeld = log.leftHoles && mayStillBeWritten(log.full.span());
  log.full.dropFirst(1);
  {
    const Lock lock(log.mutex);
    writer::wipe(*oldest, 0);
  }
  if (isHeld) {
    log.withheld.push(oldest);
    return nullptr;
  }
  writer::wipe(*oldest);
  return oldest;
}

[[gnu::noinline]] void reportShortRing(const Recording &trace) {
  const int reason = trace.pool.growthFailure();
  report(Message().add("some rings of %s hold less than ring= asks for: %s",
                       trace.link.welcome().path,
                       failureText(reason ? reason : WriterLink::WriterIsAbsent)));
}

RawBuffer *nextBuffer(Recording &trace, ThreadLog &log) {
  RawBuffer *buffer = nullptr;
  if (trace.isRing() && log.full.size() >= trace.rawRingBuffers())
    buffer = recycleOldest(log);
  const bool growsAhead =
      log.nextSequence != 0 && (!trace.isRing() || log.full.size() + 1 < trace.rawRingBuffers());
  if (buffer || (buffer = trace.pool.take(poolLimit(trace), growsAhead)))
    return buffer;
  // A ring that cannot grow turns in what it has.
  if (!log.full.empty()) {
    if (!trace.hasToldOfShortRing.exchange(true))
      reportShortRing(trace);
    return recycleOldest(log);
  }
  if (const int failure = trace.pool.growthFailure())
    trace.link.channel()->stop(failure);
  return nullptr;
}

// With `min=`, an entry can be taken back only from the current buffer. So the entries that end a
// buffer move on to the next.
std::span<const RawSlot> carryLastEntries(ThreadLog &log) {
  RawSlot *const end = std::end(log.current->slots);
  RawSlot *first = end;
  for (RawSlot *slot = end; slot-- != end - std::size(log.carried);) {
    if (slot->kind() == RawKind::Enter)
      first = slot;
    else if (!slot->belongsToEvent())
      break;
  }
  const std::span<const RawSlot> carried(log.carried, std::copy(first, end, log.carried));
  std::fill(first, end, Padding);
  return carried;
}

void retireCurrent(Recording &trace, ThreadLog &log) {
  if (trace.isRing())
    followCurrentBuffer(log);
  const Lock lock(log.mutex);
  RawBuffer *const full = std::exchange(log.current, nullptr);
  log.cursor.store({});
  if (!trace.isRing())
    trace.pool.submit(*full);
  else if (!log.full.push(full))
    writer::wipe(*full, 0);
  else if (trace.settings.archivedBuffers != 0)
    trace.pool.announceFilled(*full);
}

// Lets the thread write from `next` on, until its next review. False if `slots` do not fit there.
bool giveRoom(ThreadLog &log, RawSlot *next, std::size_t slots) {
  const std::size_t left = std::end(log.current->slots) - next;
  if (left < slots)
    return false;
  const std::size_t room = std::clamp(log.review.room, slots, left);
  log.roomEnd = next + room;
  log.cursor.store(Cursor::at(next, room));
  return true;
}

// Returns the first free slot.
RawSlot *startBuffer(ThreadLog &log, RawBuffer &buffer, bool isRing,
                     std::span<const RawSlot> carried) {
  // Any buffer of a ring may become its oldest, so each starts with the calls that are open.
  const Array<RawSlot> inherited = std::move(log.inherited);
  RawSlot *next = isRing && inherited.empty() ? restate(log.history.stack, buffer.slots)
                                              : std::ranges::copy(inherited, buffer.slots).out;
  next = std::copy(carried.begin(), carried.end(), next);
  const Lock lock(log.mutex);
  platform::readThreadName(log.identity.name);
  // A gap in the numbers tells that events are missing.
  log.nextSequence += std::exchange(log.isDroppingEvents, false);
  format::BufferHeader header{
      .thread = log.identity, .sequence = log.nextSequence++, .place = buffer.header.place};
  header.thread.number = 0;
  buffer.header = header;
  __atomic_store_n(&buffer.header.thread.number, log.identity.number, __ATOMIC_RELEASE);
  log.current = &buffer;
  log.roomEnd = next;
  log.review.slots = next - buffer.slots;
  return next;
}

bool refill(Recording &trace, ThreadLog &log, std::size_t slots) {
  dropping::review(trace, log);
  std::span<const RawSlot> carried;
  if (log.current) {
    if (giveRoom(log, log.roomEnd, slots))
      return true;
    std::fill(log.roomEnd, std::end(log.current->slots), Padding);
    if (traceTiming.min)
      carried = carryLastEntries(log);
    retireCurrent(trace, log);
  }
  RawBuffer *const buffer = nextBuffer(trace, log);
  if (!buffer) {
    log.isDroppingEvents = true;
    return false;
  }
  if (trace.names.isBehind())
    trace.names.sendNew(trace.link);
  log.runPage = trace.link.runPage();
  log.coarseTick = &log.runPage->tick;

  return giveRoom(log, startBuffer(log, *buffer, trace.isRing(), carried), slots);
}

} // namespace

ThreadLog *openLog() {
  Recording *const trace = activeRecording();
  if (!trace)
    return nullptr;
  // A log with a broken seal has been overwritten, and must be left as it is.
  if (ThreadLog *const log = thisThread.ownLog)
    return log->seal == ThreadLog::Seal ? log : nullptr;
  const RuntimeScope scope;
  // A vfork child runs on its parent's thread, and must not name the log after itself.
  if (!thisThread.ownLog && platform::processId() == trace->process.pid &&
      !(thisThread.ownLog = trace->logs.open()) && trace->openIfUnopened()) {
    trace->link.channel()->stop(ENOMEM);
    countLoss(*trace);
  }
  return thisThread.ownLog;
}

void holdReview(ThreadLog &log, const dropping::UnrecordedCalls &unrecorded) {
  if (Recording *const trace = activeRecording()) {
    const RuntimeScope scope;
    if (&log == thisThread.ownLog && trace->openIfUnopened())
      dropping::review(*trace, log, unrecorded);
  }
}

RawSlot *refillAndReserve(ThreadLog &log, std::size_t slots, std::uint64_t &resumed) {
  // A signal handler may have forked since the hook began, which leaves this log to the parent.
  if (Recording *const trace = activeRecording(); trace && &log == thisThread.ownLog) {
    if (!log.isDroppingEvents || !trace->pool.isExhausted()) {
      const RuntimeScope scope;
      // A signal handler may have refilled already.
      const Cursor seen = log.cursor.load();
      const bool hasRoom = seen.room() >= static_cast<std::int64_t>(slots);
      if (!hasRoom && seen.room() > 0)
        tryReserve(log.cursor, slots);
      if (hasRoom ||
          (&log == thisThread.ownLog && trace->openIfUnopened() && refill(*trace, log, slots))) {
        resumed = readTicks();
        return log.cursor.advance(slots).next();
      }
    }
    countLoss(*trace);
  }
  // Failed reservations must not add up until the count wraps.
  if (log.cursor.load().room() < 0)
    log.cursor.store({});
  return nullptr;
}

} // namespace weft
