// Which advice each thread is in. Only the thread itself writes its marks, so calls share no cache
// line; a thread that detaches advice reads them all.
#pragma once

#include "runtime/core/Slot.h"
#include "runtime/platform/OwnStack.h"
#include "runtime/support/ThisThread.h"

namespace weft {

// Calls are named by Frame::identity, and none is zero.
struct Mark {
  std::uint64_t running;       // the call for which the advice's own code is running
  std::uint64_t proceeding;    // how many calls of `instead` advice wait in `proceed`
  std::uint64_t outermost;     // the first of those
  std::uint64_t under;         // the outermost open call on this stack that `under` names
  std::uint64_t underAtHome;   // the same on the thread's own stack, while a fiber runs
  std::uint64_t underSince;    // those two count only if this is the slot's `since`
  std::uint64_t callsNotUnder; // hooked in vain since then
  void *record;                // a built-in aspect's own

  // A detaching thread fences all threads before it looks, so the compiler's order is enough.
  void set(std::uint64_t Mark::*field, std::uint64_t value) {
    std::atomic_ref(this->*field).store(value, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
};

// A call that has begun and not ended. One without a site is where a stack was switched away from.
struct FollowedCall {
  std::uint64_t identity;
  const Site *site;
};

struct ThreadMarks {
  std::uint64_t serial; // never reused
  // See StackChanges.h.
  struct Stacks {
    bool everSwitched = false;
    bool isInFiber = false;
    // Where the thread's own stack was left for that fiber, or zero if that was not seen.
    std::uint64_t leftHomeAt = 0;
    // The last change of stacks.
    format::RawKind lastKind = format::RawKind::Empty;
    const void *lastStackPointer = nullptr;
    platform::OwnStack own;
  } stacks;
  Mark marks[MaxSlots];
  // See Callers.h. They count only if this is the `since` of the slot that follows calls.
  Array<FollowedCall> openCalls;
  std::uint64_t openCallsSince;
};

// Null inside the runtime, or if memory ran out.
ThreadMarks *claimMarks();
inline ThreadMarks *ownMarks() { return thisThread.marks ? thisThread.marks : claimMarks(); }

// On this thread, or in a fiber that is switched out.
bool isRunningHere(const Slot &slot);
// The slot must be detached, and all threads fenced since.
bool isRunningElsewhere(const Slot &slot);

// A long jump has left every call at or below this stack position.
void abandonCallsBelow(ThreadMarks &thread, std::uint64_t landing);
// Whether a call that begins now shows that an unseen jump has left the marked one.
bool provesAbandoned(const ThreadMarks &thread, std::uint64_t call, std::uint64_t marked);

// The record of the built-in advice that is running for this call.
inline void *&threadRecordOf(const Frame &frame) {
  return thisThread.ownMarks->marks[frame.plan->slots[frame.current]->index].record;
}

void keepMarksAfterFork();

} // namespace weft
