// The twin of every light function whose gate is in machine code. It is assembly, one file a CPU in
// runtime/platform/, and this is what it shares with C++.
//
// It keeps the argument registers, copies the arguments on the stack, and calls the body. A function
// whose return address is in the trampoline was tail-called. It is nested under its caller like any
// other, up to MaxTailChain deep. From there on the caller's call is ended and its frame is popped,
// so a loop of tail calls runs in constant stack.
#pragma once

#include "runtime/core/Frame.h"
#include "runtime/support/Linkage.h"

#include <unwind.h>

namespace weft {

constexpr std::uint8_t MaxTailChain = 8;

struct LightShape {
  std::uint8_t stackWords;
  // How many tail calls led here. Guaranteed ones must not nest at all, so their maker starts at
  // the limit.
  std::uint8_t tailChain;
};

// Written before the gate can lead here, and then constant but for `jumps`.
struct LightState {
  SiteState common;
  void (*trampoline)();
  Relative body;
  LightShape start;
  std::uint8_t siteLinkDistance; // back from the body
  bool jumps;                    // the NOP is patched
};
static_assert(sizeof(LightState) == LightStateBytes &&
              offsetof(LightState, trampoline) == TrampolineOffset);

// Lies just below the trampoline's frame pointer. It is all the stack that a recorded call needs,
// and a call with advice has a whole Frame below it.
struct LightFrame {
  std::uint64_t startTicks;
  std::uint64_t identity;
  LightShape shape;
  Route route;
  Timing timing;
  const LightState *state;
};

} // namespace weft

extern "C" {

WEFT_HIDDEN void __weft_trampoline();

// Needs the state and the shape, and room for a Frame. Returns how many bytes below the LightFrame
// are still in use, or -1 if the call is not to be hooked after all.
WEFT_HIDDEN long weftEnterLight(weft::LightFrame *frame);
// `exception` is null if the body returned or made a tail call.
WEFT_HIDDEN void weftLeaveLight(weft::LightFrame *frame, _Unwind_Exception *exception);
}
