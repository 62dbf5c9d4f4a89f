#include "runtime/record/Refill.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Process.h"
#include "runtime/record/AdaptiveClock.h"
#include "runtime/record/Holes.h"
#include "runtime/record/OpenCalls.h"
#include "runtime/record/Recording.h"
#include "runtime/record/Timing.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"
#include "runtime/support/ThisThread.h"

#include <cerrno>

namespace weft {
namespace {

// Waking the writer is a system call, and larger chunks compress better.
constexpr std::size_t BuffersPerWake = 8;
constexpr std::size_t MaxInheritedCalls = RawBuffer::Capacity / 2;

[[gnu::noinline]] void reportLoss(Recording &trace) {
  Message message;
  report(message.add("recording has stopped, and the program runs on: cannot extend %s/%s: %s",
                     trace.settings.directory, trace.file.name(),
                     platform::errorText(static_cast<int>(trace.file.header().lossErrno))));
}

// The recording, if an event can go into it now.
Recording *activeRecording() {
  Recording *const trace = recording.load(std::memory_order_acquire);
  if (!trace || thisThread.insideRuntime())
    return nullptr;
  const Recording::State state = trace->state;
  if (state == Recording::State::Stopped &&
      std::atomic_ref(trace->file.header().lostEvents).fetch_add(1) == 0)
    reportLoss(*trace);
  return state == Recording::State::On ? trace : nullptr;
}

ThreadLog *newLog(Recording &trace) {
  const Lock lock(trace.mutex);
  void *memory = nullptr;
  if (trace.spareLogs.empty()) {
    memory = platform::mapPagesWipedOnFork(sizeof(ThreadLog));
  } else {
    memory = trace.spareLogs.back();
    trace.spareLogs.pop();
  }
  if (!memory || !trace.logs.reserveMore(1)) {
    trace.stop(ENOMEM);
    return nullptr;
  }
  auto *const log = new (memory) ThreadLog;
  log->coarseTick = &coarseTick.value;
  log->identity = {.number = ++trace.threadsSeen, .tid = platform::threadId()};
  trace.logs.push(log);
  return log;
}

// Waits for the writer if it has fallen behind. Null if recording has stopped.
RawBuffer *takeFreeBuffer(Recording &trace) {
  for (;;) {
    const std::uint32_t supplied = trace.supply.count();
    if (trace.state != Recording::State::On)
      return nullptr;
    RawBuffer *buffer = nullptr;
    bool isShort = false;
    {
      const Lock lock(trace.mutex);
      if (!trace.free.empty()) {
        buffer = trace.free.back();
        trace.free.pop();
      }
      trace.ranShort |= isShort = trace.free.empty();
    }
    if (isShort)
      trace.work.announce();
    if (buffer)
      return buffer;
    trace.supply.wait(supplied);
  }
}

void queueForWriter(Recording &trace, ThreadLog &log) {
  bool wakes = false;
  {
    const Lock lock(trace.mutex);
    if (!std::exchange(log.queued, true) && !trace.ready.push(&log))
      trace.stop(ENOMEM);
    wakes = ++trace.fullSinceWake == BuffersPerWake;
  }
  if (wakes)
    trace.work.announce();
}

RawBuffer *recycleOldest(ThreadLog &log) {
  RawBuffer *const oldest = log.full[0];
  const bool isHeld = log.leftHoles && mayStillBeWritten(log.full.span());
  {
    const Lock lock(log.mutex);
    log.full.dropFirst(1);
    if (isHeld)
      log.withheld.push(oldest);
  }
  wipe(*oldest, isHeld ? 0 : RawBuffer::Capacity);
  return isHeld ? nullptr : oldest;
}

// With `min=`, an entry can be taken back only from the current buffer. So the entries that end a
// buffer move on to the next.
std::span<const RawEvent> carryLastEntries(ThreadLog &log) {
  RawEvent *const end = std::end(log.current->events);
  RawEvent *first = end;
  for (RawEvent *slot = end; slot-- != end - std::size(log.carried);) {
    if (slot->kind() == RawKind::Enter)
      first = slot;
    else if (slot->kind() != RawKind::Payload)
      break;
  }
  const std::span<const RawEvent> carried(log.carried, std::copy(first, end, log.carried));
  std::fill(first, end, Padding);
  return carried;
}

void retireCurrent(Recording &trace, ThreadLog &log) {
  if (trace.isRing())
    followCurrentBuffer(log);
  {
    const Lock lock(log.mutex);
    if (!log.full.push(std::exchange(log.current, nullptr)))
      trace.stop(ENOMEM);
    log.cursor.store({});
  }
  if (!trace.isRing())
    queueForWriter(trace, log);
}

void startBuffer(ThreadLog &log, RawBuffer &buffer, std::span<const format::OpenCall> openCalls,
                 std::span<const RawEvent> carried) {
  RawEvent *next = buffer.events;
  for (const format::OpenCall &call : openCalls.last(std::min(openCalls.size(), MaxInheritedCalls)))
    *next++ = call.asInherited();
  next = std::copy(carried.begin(), carried.end(), next);
  const Lock lock(log.mutex);
  platform::readThreadName(log.identity.name);
  buffer.header = {.thread = log.identity, .sequence = log.nextSequence++};
  buffer.header.thread.number = 0;
  __atomic_store_n(&buffer.header.thread.number, log.identity.number, __ATOMIC_RELEASE);
  log.current = &buffer;
  log.cursor.store(Cursor::at(next, std::end(buffer.events) - next));
}

bool refill(Recording &trace, ThreadLog &log) {
  std::span<const RawEvent> carried;
  if (log.current) {
    if (traceTiming.min)
      carried = carryLastEntries(log);
    retireCurrent(trace, log);
  }
  RawBuffer *buffer = nullptr;
  if (trace.isRing() && log.full.size() >= trace.settings.ringBuffers)
    buffer = recycleOldest(log);
  if (!buffer && !(buffer = takeFreeBuffer(trace)))
    return false;
  const Array<format::OpenCall> inherited = std::move(log.inherited);
  // Any buffer of a ring may become its oldest, so each starts with the calls that are open.
  const bool restates = trace.isRing() && inherited.empty();
  startBuffer(log, *buffer, restates ? log.history.stack.calls() : inherited.span(), carried);
  return true;
}

} // namespace

ThreadLog *openLog() {
  Recording *const trace = activeRecording();
  if (!trace)
    return nullptr;
  const RuntimeScope scope;
  // A vfork child runs on its parent's thread, and must not name the log after itself.
  if (!thisThread.ownLog && platform::processId() == trace->processId)
    thisThread.ownLog = newLog(*trace);
  return thisThread.ownLog;
}

RawEvent *refillAndReserve(ThreadLog &log, std::size_t slots, std::uint64_t &resumed) {
  while (Recording *const trace = activeRecording()) {
    const RuntimeScope scope;
    // A signal handler may have refilled already.
    const Cursor seen = log.cursor.load();
    if (seen.room() < static_cast<std::int64_t>(slots)) {
      std::fill_n(seen.next(), std::max<std::int64_t>(seen.room(), 0), Padding);
      if (!refill(*trace, log))
        continue;
    }
    resumed = readTicks();
    return log.cursor.advance(slots).next();
  }
  // Failed reservations must not add up until the count wraps.
  if (log.cursor.load().room() < 0)
    log.cursor.store({});
  return nullptr;
}

void openInheritedLog(Array<format::OpenCall> calls) {
  if ((thisThread.ownLog = calls.empty() ? nullptr : newLog(*recording)))
    thisThread.ownLog->inherited = std::move(calls);
}

} // namespace weft
