// What the trampolines of all CPUs are built from. See runtime/entry/Trampoline.h.
#pragma once

#include "runtime/entry/Trampoline.h"
#include "runtime/support/ThisThread.h"

// Gives the assembler a name for a number, and checks that C++ agrees.
#define WEFT_CONSTANT(name, number, meaning)                                                       \
  static_assert(static_cast<long long>(meaning) == (number));                                      \
  asm(".set .L" #name ", " #number)

// The distance from the frame pointer.
#define WEFT_FRAME_FIELD(name, number, field)                                                      \
  WEFT_CONSTANT(name, number, offsetof(ShortFrame, field) - sizeof(ShortFrame))

namespace weft {

WEFT_CONSTANT(SiteState, 0, offsetof(Site, state));
WEFT_CONSTANT(StateGate, 0, offsetof(SiteState, gate));
WEFT_CONSTANT(StateValueUsers, 14, offsetof(SiteState, valueUsers));
WEFT_CONSTANT(StateSeal, 0x6b3d9100, SiteState::Seal);
WEFT_CONSTANT(TraceBit, 1, SiteState::TraceBit);
WEFT_CONSTANT(Advice, 1, Route::Advice);
WEFT_CONSTANT(RecordExact, 2, Route::RecordExact);
WEFT_CONSTANT(RecordAdaptive, 3, Route::RecordAdaptive);
WEFT_CONSTANT(Count, 4, Route::Count);
WEFT_CONSTANT(IfInside, 5, Route::IfInside);
WEFT_CONSTANT(ThreadMark, 40, offsetof(ThreadState, stack.mark));
WEFT_CONSTANT(ThreadFloor, 48, offsetof(ThreadState, stack.floor));
WEFT_CONSTANT(ThreadTop, 56, offsetof(ThreadState, stack.top));
WEFT_CONSTANT(ShortFrameBytes, 32, sizeof(ShortFrame));
WEFT_CONSTANT(FrameHeaderBytes, 128, FrameHeaderBytes);
WEFT_CONSTANT(MaxTailChain, 8, MaxTailChain);
WEFT_CONSTANT(NoNesting, 0xffff, CallShape::NoNesting);
WEFT_FRAME_FIELD(FrameStartTicks, -32, startTicks);
WEFT_FRAME_FIELD(FrameShape, -16, shape);
WEFT_FRAME_FIELD(FrameTailChain, -16, shape.tailChain);
WEFT_FRAME_FIELD(FrameStackWords, -14, shape.stackWords);
WEFT_FRAME_FIELD(FrameBodyDistance, -13, shape.bodyDistance);
WEFT_FRAME_FIELD(FrameRoute, -12, route);
WEFT_FRAME_FIELD(FrameLink, -8, link);

} // namespace weft

// A trampoline is one function, with a clean-up pad for the calls that `guarded` wraps.
asm(R"(
.macro begin_trampoline
  .pushsection .rodata.weft_guarded_returns, "a"
  .p2align 2
  .globl weftGuardedReturns
  .hidden weftGuardedReturns
weftGuardedReturns:
  .popsection

  .pushsection .text
  .p2align 6
  .globl __weft_trampoline
  .type __weft_trampoline, %function
__weft_trampoline:
  .cfi_startproc
  .cfi_personality 0x1b, weftTrampolinePersonality /* as a 4-byte distance */
.endm

.macro guarded instruction:vararg
  \instruction
.Lafter\@:
  .pushsection .rodata.weft_guarded_returns, "a"
  .4byte .Lpad - .Lafter\@
  .4byte .Lafter\@ - .
  .popsection
.endm

.macro end_trampoline
  .cfi_endproc
  .size __weft_trampoline, . - __weft_trampoline
  .popsection
  .pushsection .rodata.weft_guarded_returns, "a"
  .4byte 0, 0
  .popsection
.endm
)");
