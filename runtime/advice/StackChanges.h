// Keeps a thread's marks right when it jumps or switches stacks.
//
// A fiber takes its marks with it when it is switched out, to whichever thread resumes it. As in a
// trace, fibers run on top of the calls that are open on the thread's own stack, so they are `under`
// those calls, but never under each other's.
#pragma once

#include "runtime/advice/ThreadMarks.h"

namespace weft {

struct StackChange {
  std::uint64_t event; // the `what` of a RawEvent
  bool isAdvised;      // some advice is attached
};

// For Land, SwitchAway and SwitchBack.
StackChange followStackChange(format::RawKind kind, const void *stackPointer);

// Whether this thread has ever switched stacks.
inline bool usesFibers() {
  return thisThread.isIntact() && thisThread.marks && thisThread.marks->stacks.everSwitched;
}

// Whether this thread's last change of stacks was a SwitchAway from here.
bool isSwitchingAt(const void *stackPointer);

// Some schedulers switch with setjmp and longjmp. If a jump to `target` leads into a fiber or out of
// one, this is the stack pointer to which a later jump will come back. Otherwise it is null.
const void *switchByJumpTo(const void *target);

// The thread is on its own stack again.
void comeHome(ThreadMarks &thread);

// By any thread, while there was advice. Switches must be followed from then on, advice or not: a
// thread that missed one would mistake its stack.
bool anyStackWasSwitched();

} // namespace weft
