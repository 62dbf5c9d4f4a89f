// What the trampolines of all CPUs are built from. See runtime/entry/Trampoline.h.
#pragma once

#include "runtime/entry/Trampoline.h"

// Gives the assembler a name for a number, and checks that C++ agrees.
#define WEFT_CONSTANT(name, number, meaning)                                                       \
  static_assert(static_cast<long long>(meaning) == (number));                                      \
  asm(".set .L" #name ", " #number)

// The distance from the frame pointer.
#define WEFT_FRAME_FIELD(name, number, field)                                                      \
  WEFT_CONSTANT(name, number, offsetof(LightFrame, field) - sizeof(LightFrame))

namespace weft {

WEFT_CONSTANT(StateBody, 32, offsetof(LightState, body));
WEFT_CONSTANT(StateShape, 36, offsetof(LightState, start));
WEFT_CONSTANT(LightFrameBytes, 32, sizeof(LightFrame));
WEFT_CONSTANT(FrameHeaderBytes, 128, FrameHeaderBytes);
WEFT_CONSTANT(MaxTailChain, 8, MaxTailChain);
WEFT_FRAME_FIELD(FrameStackWords, -16, shape.stackWords);
WEFT_FRAME_FIELD(FrameTailChain, -15, shape.tailChain);
WEFT_FRAME_FIELD(FrameState, -8, state);

} // namespace weft

// A trampoline is one function, with a clean-up pad at .Lpad for the calls that `guarded` wraps.
asm(R"(
.macro begin_trampoline
  .pushsection .data.rel.ro, "aw"
  .p2align 3
.Lpersonality:
  .quad __gcc_personality_v0
  .popsection

  .pushsection .gcc_except_table, "a"
.Lcall_table:
  .byte 0xff, 0xff, 3 /* pads count from the function's start; no types; 4-byte entries */
  .uleb128 .Lcalls_end - .Lcalls_begin
.Lcalls_begin:
  .popsection

  .pushsection .text
  .p2align 6
  .globl __weft_trampoline
  .hidden __weft_trampoline
  .type __weft_trampoline, %function
__weft_trampoline:
  .cfi_startproc
  .cfi_personality 0x9b, .Lpersonality
  .cfi_lsda 0x1b, .Lcall_table
.endm

.macro guarded instruction:vararg
.Lbefore\@:
  \instruction
.Lafter\@:
  .pushsection .gcc_except_table, "a"
  .4byte .Lbefore\@ - __weft_trampoline, .Lafter\@ - .Lbefore\@, .Lpad - __weft_trampoline
  .byte 0
  .popsection
.endm

.macro end_trampoline
  .cfi_endproc
  .size __weft_trampoline, . - __weft_trampoline
  .popsection
  .pushsection .gcc_except_table, "a"
.Lcalls_end:
  .popsection
.endm
)");
