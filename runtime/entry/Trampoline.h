// Where a gate in machine code leads; common/abi/Site.h says how. It is assembly, one file a CPU,
// and this is what it shares with C++.
//
// It keeps the argument registers, copies the arguments on the stack, and calls the body. An exact
// call that needs a frame is passed on to its twin.
//
// A function whose return address is in the trampoline was tail-called. It is nested under its
// caller like any other, up to a limit. From there on the caller's call is ended and its frame is
// popped, so a loop of tail calls runs in constant stack.
#pragma once

#include "runtime/core/Frame.h"
#include "runtime/support/Linkage.h"

#include <unwind.h>

namespace weft {

// An exact call on the thread's own stack, which can grow, nests up to CallShape::NoNesting.
constexpr std::uint16_t MaxTailChain = 8;

// Lies just below the trampoline's frame pointer. It is all the stack that a recorded call needs,
// and a light call with advice has a whole Frame below it.
struct ShortFrame {
  std::uint64_t startTicks;
  std::uint64_t identity;
  CallShape shape; // with the number of tail calls that led here
  Route route;
  Timing timing;
  Route routeAfterDetour;
  const Relative *link;
};

// A call in the trampoline that may unwind.
struct GuardedReturn {
  std::int32_t toPad; // from the return address
  Relative address;
};

} // namespace weft

extern "C" {

// It ends with zeros.
WEFT_HIDDEN extern const weft::GuardedReturn weftGuardedReturns[];
WEFT_HIDDEN _Unwind_Reason_Code weftTrampolinePersonality(int version, _Unwind_Action actions,
                                                          _Unwind_Exception_Class kind,
                                                          _Unwind_Exception *exception,
                                                          _Unwind_Context *context);

// Needs the link, the shape and the route, and room for a Frame. Returns the stack pointer with
// which to call the body, or null if the call is not to be hooked after all.
WEFT_HIDDEN void *weftEnterShort(weft::ShortFrame *frame);
// `exception` is null if the body returned or made a tail call.
WEFT_HIDDEN void weftLeaveShort(weft::ShortFrame *frame, _Unwind_Exception *exception);
}
