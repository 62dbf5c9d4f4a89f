// Finds stack for the frames of armed calls, once a thread's own runs low.
//
// The main thread's stack is extended in place. Where that cannot be done, the call that passes the
// low-water mark takes a detour: its body, with all that it calls, runs on the thread's spare stack.
// Either way the room is bounded, so endless recursion still overflows.
//
// A `place` is an address in the frame of the call concerned.
#pragma once

#include "runtime/support/ThisThread.h"

namespace weft {

inline bool stackRunsLow(const void *place) {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  return address < thisThread.stack.mark && address >= thisThread.stack.floor;
}

// For a stack that runs low. It moves the mark down if it finds or makes more room.
void makeStackRoom(const void *place);

// The top of the spare stack, if the stack runs low and the spare one is free. Otherwise null.
void *beginDetour(const void *place);
void endDetour(const void *place);
// For a long jump that is about to arrive there, or has.
void endDetourBelow(const void *landing);

} // namespace weft
