#include "runtime/advice/StackChanges.h"

#include "common/format/OpenCall.h"
#include "runtime/advice/Attach.h"
#include "runtime/advice/Under.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

using format::RawKind;

// What a stack that is switched out had marked for one advice.
struct SuspendedMark {
  SuspendedMark *next;
  const void *stackPointer;
  Slot *slot;
  Mark mark;
};

constexpr unsigned BucketBits = 13;

constinit std::atomic<bool> anySwitched;
constinit Mutex mutex;
// Written under the lock. Whoever resumes a fiber is ordered after its switch, and may peek.
constinit std::atomic<SuspendedMark *> buckets[1 << BucketBits];

std::atomic<SuspendedMark *> &bucketOf(const void *stackPointer) {
  return buckets[reinterpret_cast<std::uintptr_t>(stackPointer) * 0x9e3779b97f4a7c15ULL >>
                 (64 - BucketBits)];
}

bool isInAdvice(const Mark &mark) { return mark.running || mark.proceeding; }

template <class Use> void takeSuspended(const void *stackPointer, Use use) {
  std::atomic<SuspendedMark *> &bucket = bucketOf(stackPointer);
  if (!bucket.load(std::memory_order_relaxed))
    return;
  const RuntimeScope scope;
  const Lock lock(mutex);
  SuspendedMark *first = bucket;
  for (SuspendedMark **link = &first; *link;) {
    SuspendedMark *const entry = *link;
    if (entry->stackPointer != stackPointer) {
      link = &entry->next;
      continue;
    }
    *link = entry->next;
    bucket = first;
    use(*entry);
    entry->slot->suspended -= isInAdvice(entry->mark);
    destroy(entry);
  }
}

void suspend(Slot &slot, Mark &mark, const void *stackPointer) {
  const RuntimeScope scope;
  const Lock lock(mutex);
  std::atomic<SuspendedMark *> &bucket = bucketOf(stackPointer);
  SuspendedMark *const entry = create<SuspendedMark>(bucket.load(), stackPointer, &slot, mark);
  if (!entry)
    return;
  bucket = entry;
  slot.suspended += isInAdvice(mark);
  mark.set(&Mark::running, 0);
  mark.set(&Mark::proceeding, 0);
  mark.under = 0;
}

void resume(ThreadMarks &thread, const void *stackPointer) {
  takeSuspended(stackPointer, [&](const SuspendedMark &entry) {
    Mark &mark = thread.marks[entry.slot->index];
    mark.set(&Mark::running, entry.mark.running);
    mark.set(&Mark::proceeding, entry.mark.proceeding);
    mark.outermost = entry.mark.outermost;
    if (!entry.mark.under || entry.mark.underSince != entry.slot->since)
      return;
    leaveUnder(*entry.slot, mark);
    if (std::exchange(mark.underSince, entry.mark.underSince) != entry.mark.underSince)
      mark.underAtHome = 0;
    mark.under = entry.mark.under;
  });
}

void switchAway(ThreadMarks &thread, const void *stackPointer) {
  if (!std::exchange(thread.switchesStacks, true))
    anySwitched = true;
  // These are from a fiber that was never resumed, and whose stack has been reused.
  takeSuspended(stackPointer, [](SuspendedMark &entry) { leaveUnder(*entry.slot, entry.mark); });
  const bool isAtHome = thread.leftHomeAt == 0;
  if (isAtHome)
    thread.leftHomeAt = identityOf(0, stackPointer);
  for (Slot *slot : slotsEverUsed()) {
    Mark &mark = thread.marks[slot->index];
    if (isAtHome)
      mark.underAtHome = std::exchange(mark.under, 0);
    if (isInAdvice(mark) || mark.under)
      suspend(*slot, mark, stackPointer);
  }
}

// A switch comes back to just where it left, but a jump may land in a caller.
bool arrivesHome(const ThreadMarks &thread, RawKind kind, std::uint64_t place) {
  const std::int64_t above = format::height(format::RawEvent{place}.position(),
                                            format::RawEvent{thread.leftHomeAt}.position());
  return thread.leftHomeAt && above >= 0 &&
         above <= (kind == RawKind::Land ? format::CalleeReach : 0);
}

} // namespace

void followStackChange(RawKind kind, const void *stackPointer) {
  // A thread must know its own stack before any advice runs in one of its fibers.
  ThreadMarks *const thread = kind == RawKind::Land ? thisThread.marks : ownMarks();
  if (!thread)
    return;
  const std::uint64_t place = identityOf(0, stackPointer);
  if (kind == RawKind::SwitchAway) {
    switchAway(*thread, stackPointer);
  } else {
    if (arrivesHome(*thread, kind, place))
      comeHome(*thread);
    resume(*thread, stackPointer);
    if (kind == RawKind::Land)
      abandonCallsBelow(*thread, place);
  }
  for (const Slot *slot : slotsEverUsed())
    if (slot->since.load(std::memory_order_acquire) != Detached && slot->extras.stackChanged)
      slot->extras.stackChanged(slot->spec.data, thread->marks[slot->index].record,
                                place | static_cast<unsigned>(kind));
}

bool anyStackWasSwitched() { return anySwitched; }

void comeHome(ThreadMarks &thread) {
  thread.leftHomeAt = 0;
  for (Slot *slot : slotsEverUsed()) {
    Mark &mark = thread.marks[slot->index];
    leaveUnder(*slot, mark);
    mark.under = std::exchange(mark.underAtHome, 0);
  }
}

void unlockSuspendedMarks() { new (&mutex) Mutex; }

} // namespace weft
