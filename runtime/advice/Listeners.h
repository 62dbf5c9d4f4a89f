// Runs advice for an event that is not a call, under the rules that hold for calls.
#pragma once

#include "runtime/advice/Attach.h"
#include "runtime/advice/Under.h"
#include "runtime/platform/Sanitizers.h"

namespace weft {

// Calls deliver(slot) for each attached slot for which wants(slot) is true, and whose `under` and
// thread allow it. `place` is the event's stack position, as Frame::identity has it.
template <class Wants, class Deliver>
void forEachListener(std::uint64_t place, Wants wants, Deliver deliver) {
  ThreadMarks *const thread = ownMarks();
  if (!thread)
    return;
  for (Slot *slot : slotsEverUsed()) {
    Mark &mark = thread->marks[slot->index];
    const std::uint64_t outer = mark.running;
    if (slot->since.load(std::memory_order_relaxed) == Detached ||
        (outer && !slot->extras.reentrant))
      continue;
    mark.set(&Mark::running, outer ? outer : place);
    if (slot->since.load(std::memory_order_acquire) != Detached) {
      platform::noteAcquire(slot);
      if (wants(*slot) && (slot->thread == 0 || slot->thread == thread->serial) &&
          (!slot->under || isUnder(*slot, *thread, place)))
        deliver(*slot);
      platform::noteRelease(&slot->members);
    }
    mark.set(&Mark::running, outer);
  }
}

} // namespace weft
