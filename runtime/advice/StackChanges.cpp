#include "runtime/advice/StackChanges.h"

#include "common/format/OpenCall.h"
#include "runtime/advice/Attach.h"
#include "runtime/advice/Listeners.h"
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
    stopPassingOver();
  });
}

format::Position positionOf(std::uint64_t identity) {
  return format::RawEvent{identity}.position();
}

// A fiber's stack may be an array on the thread's own. Only having seen the switch tells that.
bool isHome(const ThreadMarks::Stacks &stacks, RawKind kind, std::uint64_t place) {
  if (!stacks.isInFiber || stacks.leftHomeAt == 0)
    return true;
  // A switch comes back to just where it left, but a jump may land in a caller.
  const std::int64_t above = format::height(positionOf(place), positionOf(stacks.leftHomeAt));
  return kind != RawKind::SwitchAway && above >= 0 &&
         above <= (kind == RawKind::Land ? format::CalleeReach : 0);
}

// A format::StackHint.
std::uint32_t hintFor(ThreadMarks::Stacks &stacks, RawKind kind, const void *stackPointer) {
  const std::uint64_t place = identityOf(0, stackPointer);
  if (stacks.own.holds(stackPointer))
    return isHome(stacks, kind, place) ? std::uint32_t{format::ThreadStack} : format::FiberReach;
  const std::uint64_t own = identityOf(0, stacks.own.lowest());
  const std::int64_t gap = format::height(positionOf(own), positionOf(place));
  return gap > format::ThreadStack ? std::min(gap, format::FiberReach) : format::FiberReach;
}

// If the thread is found in a fiber, the marks up to `reach` above `place` are that fiber's.
void leaveHome(ThreadMarks &thread, std::uint64_t place, std::int64_t reach) {
  thread.stacks.isInFiber = true;
  thread.stacks.leftHomeAt = reach == 0 ? place : 0;
  for (const Slot *slot : slotsEverUsed()) {
    Mark &mark = thread.marks[slot->index];
    const std::int64_t above = format::height(positionOf(mark.under), positionOf(place));
    mark.underAtHome = above >= 0 && above < reach ? 0 : std::exchange(mark.under, 0);
  }
}

void switchAway(ThreadMarks &thread, const void *stackPointer) {
  // These are from a fiber that was never resumed, and whose stack has been reused.
  takeSuspended(stackPointer, [](SuspendedMark &entry) { leaveUnder(*entry.slot, entry.mark); });
  for (Slot *slot : slotsEverUsed())
    if (Mark &mark = thread.marks[slot->index]; isInAdvice(mark) || mark.under)
      suspend(*slot, mark, stackPointer);
}

std::uint32_t followSwitch(ThreadMarks &thread, RawKind kind, const void *stackPointer) {
  ThreadMarks::Stacks &stacks = thread.stacks;
  if (!std::exchange(stacks.everSwitched, true))
    anySwitched = true;
  const std::uint32_t hint = hintFor(stacks, kind, stackPointer);
  const bool isAtHome = hint == format::ThreadStack;
  if (isAtHome && stacks.isInFiber)
    comeHome(thread);
  if (!stacks.isInFiber && (!isAtHome || kind == RawKind::SwitchAway))
    leaveHome(thread, identityOf(0, stackPointer), isAtHome ? 0 : hint);
  if (kind == RawKind::SwitchAway)
    switchAway(thread, stackPointer);
  else
    resume(thread, stackPointer);
  return hint;
}

void followLanding(ThreadMarks &thread, const void *stackPointer) {
  ThreadMarks::Stacks &stacks = thread.stacks;
  if (stacks.isInFiber && !stacks.own.holds(stackPointer))
    stacks.leftHomeAt = 0; // a jump from here may land anywhere on the thread's own stack
  else if (stacks.isInFiber && isHome(stacks, RawKind::Land, identityOf(0, stackPointer)))
    comeHome(thread);
  resume(thread, stackPointer);
  abandonCallsBelow(thread, identityOf(0, stackPointer));
}

} // namespace

StackChange followStackChange(RawKind kind, const void *stackPointer) {
  // A thread must know its own stack before any advice runs in one of its fibers.
  ThreadMarks *const thread = kind == RawKind::Land ? thisThread.marks : ownMarks();
  std::uint32_t hint = format::UnknownStack;
  if (thread) {
    thread->stacks.lastKind = kind;
    thread->stacks.lastStackPointer = stackPointer;
    if (kind == RawKind::Land)
      followLanding(*thread, stackPointer);
    else
      hint = followSwitch(*thread, kind, stackPointer);
  }
  StackChange change{identityOf(hint, stackPointer) | static_cast<unsigned>(kind), false};
  for (Slot *slot : slotsEverUsed()) {
    if (slot->since.load(std::memory_order_acquire) == Detached)
      continue;
    change.isAdvised = true;
    if (thread)
      announceStackChange(*slot, *thread, change.event);
  }
  return change;
}

bool isSwitchingAt(const void *stackPointer) {
  const ThreadMarks *const thread = thisThread.marks;
  return thread && thread->stacks.lastKind == RawKind::SwitchAway &&
         thread->stacks.lastStackPointer == stackPointer;
}

const void *switchByJumpTo(const void *target) {
  if (!thisThread.marks)
    return nullptr;
  ThreadMarks::Stacks &stacks = thisThread.marks->stacks;
  if (!stacks.everSwitched || stacks.lastKind != RawKind::Land)
    return nullptr;
  // A signal stack is not the thread's own either, but isInFiber tells it from a fiber's.
  const bool crosses = stacks.own.holds(stacks.lastStackPointer) != stacks.isInFiber &&
                       stacks.own.holds(target) == stacks.isInFiber;
  return crosses ? stacks.lastStackPointer : nullptr;
}

bool anyStackWasSwitched() { return anySwitched; }

void comeHome(ThreadMarks &thread) {
  thread.stacks.isInFiber = false;
  for (Slot *slot : slotsEverUsed()) {
    Mark &mark = thread.marks[slot->index];
    leaveUnder(*slot, mark);
    mark.under = std::exchange(mark.underAtHome, 0);
  }
}

} // namespace weft
