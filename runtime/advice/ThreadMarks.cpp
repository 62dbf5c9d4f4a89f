#include "runtime/advice/ThreadMarks.h"

#include "common/format/OpenCall.h"
#include "runtime/advice/Attach.h"
#include "runtime/advice/Under.h"
#include "runtime/support/ThreadRecords.h"

namespace weft {
namespace {

constinit ThreadRecords<ThreadMarks> records;
constinit std::atomic<std::uint64_t> serials;

bool isInUse(Mark &mark) {
  // `proceed` sets each of these before it clears the other, so one of three looks must see it.
  const std::atomic_ref running(mark.running);
  return running.load() || std::atomic_ref(mark.proceeding).load() || running.load();
}

bool isAtOrBelow(const ThreadMarks &thread, std::uint64_t call, std::uint64_t place) {
  // Among fibers, a call far below may be suspended on another stack.
  const std::int64_t reach = thread.stacks.everSwitched ? format::CalleeReach : INT64_MAX;
  const std::int64_t below =
      format::height(format::RawEvent{place}.position(), format::RawEvent{call}.position());
  return call != 0 && below >= 0 && below <= reach;
}

} // namespace

ThreadMarks *claimMarks() {
  if (thisThread.insideRuntime())
    return nullptr;
  const RuntimeScope scope;
  if (!thisThread.ownMarks && (thisThread.ownMarks = records.claim())) {
    thisThread.ownMarks->serial = ++serials;
    thisThread.ownMarks->stacks = {};
    thisThread.ownMarks->openCalls.clear();
    std::fill_n(thisThread.ownMarks->marks, slotsEverUsed().size(), Mark{});
  }
  return thisThread.ownMarks;
}

bool isRunningHere(const Slot &slot) {
  return slot.suspended != 0 ||
         (thisThread.ownMarks && isInUse(thisThread.ownMarks->marks[slot.index]));
}

bool isRunningElsewhere(const Slot &slot) {
  bool running = false;
  records.forEach([&](ThreadMarks &thread, std::uint32_t id) {
    Mark &mark = thread.marks[slot.index];
    if (&thread != thisThread.ownMarks && isInUse(mark))
      running |= platform::threadExists(id);
  });
  return running;
}

void abandonCallsBelow(ThreadMarks &thread, std::uint64_t landing) {
  for (Slot *slot : slotsEverUsed()) {
    Mark &mark = thread.marks[slot->index];
    if (isAtOrBelow(thread, mark.running, landing))
      mark.set(&Mark::running, 0);
    if (mark.proceeding && isAtOrBelow(thread, mark.outermost, landing))
      mark.set(&Mark::proceeding, 0);
    if (isAtOrBelow(thread, mark.under, landing))
      leaveUnder(*slot, mark);
  }
}

bool provesAbandoned(const ThreadMarks &thread, std::uint64_t call, std::uint64_t marked) {
  return isAtOrBelow(thread, marked, call) && !platform::isOnSignalStack();
}

void keepMarksAfterFork() { records.keepAfterFork(thisThread.ownMarks); }

} // namespace weft
