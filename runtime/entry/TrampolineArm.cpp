// The trampoline for AArch64. It calls C++ for every entry and exit.
//
// x9 to x17 are free, but that a twin expects x15 or x18 to be kept; x0 to x8 and q0 to q7 may hold
// arguments, and after the body x0, x1 and q0 to q3 hold the result.
#if defined(__aarch64__)

#include "runtime/entry/Assembly.h"

asm(R"(
.macro push_frame
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
.endm

.macro without_frame
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
.endm

.macro pop_frame
  mov sp, x29
  ldp x29, x30, [sp], #16
  without_frame
.endm

.macro pop_frame_and instruction:vararg
  .cfi_remember_state
  pop_frame
  \instruction
  .cfi_restore_state
.endm

.set .LResultBytes, 80
.set .LArgumentBytes, 240

// `move` is stp or ldp.
.macro results move
  \move x0, x1, [sp]
  \move q0, q1, [sp, #16]
  \move q2, q3, [sp, #48]
.endm

.macro arguments move
  results \move
  \move q4, q5, [sp, #80]
  \move q6, q7, [sp, #112]
  \move x2, x3, [sp, #144]
  \move x4, x5, [sp, #160]
  \move x6, x7, [sp, #176]
  \move x8, x9, [sp, #192]
  \move x10, x11, [sp, #208]
  \move x15, x18, [sp, #224]
.endm

// Copies x13 words, and destroys x12 and x13.
.macro copy_words from, to
  cbz x13, .Lcopied\@
.Lcopy\@:
  sub x13, x13, #1
  ldr x12, [\from, x13, lsl #3]
  str x12, [\to, x13, lsl #3]
  cbnz x13, .Lcopy\@
.Lcopied\@:
.endm

.macro find_body
  add x16, x9, x11, lsr #8 * (.LFrameBodyDistance - .LFrameShape)
.endm

.macro count_stack_words
  ubfx x13, x11, #8 * (.LFrameStackWords - .LFrameShape), #8
.endm

begin_trampoline
  hint #34 // bti c
.Lstart:
  // The route, into w14.
  ldrsw x12, [x9]
  add x12, x9, x12
  ldrsw x13, [x12, #.LSiteState]
  add x12, x12, x13
  add x13, x12, #.LStateGate
  ldar w14, [x13]
  mov w13, #.LStateSeal & 0xffff
  movk w13, #.LStateSeal >> 16, lsl #16
  eor w14, w14, w13
  cbnz x10, .Lexact
  cmp w14, #.LIfInside
  b.ls .Lhook
  find_body
  br x16
.Lexact:
  mov x16, x10
  sub w13, w14, #.LRecordExact
  cmp w13, #.LRecordAdaptive - .LRecordExact
  b.hi .Lgo_to_x16
  ldrb w13, [x12, #.LStateValueUsers]
  tst w13, #.LTraceBit
  b.eq .Lhook
.Lgo_to_x16:
  br x16

.Lhook:
  adr x12, .Lreturned
  cmp x12, x30
  b.ne .Lnest
  // Tail-called, so x29 is still the frame of the call that is ending.
  ldurh w12, [x29, #.LFrameTailChain]
  cmp w12, #.LMaxTailChain
  b.lo .Lnest_in_chain
  cbz x10, .Lend_caller
  adrp x13, :gottprel:_ZN4weft10thisThreadE
  ldr x13, [x13, #:gottprel_lo12:_ZN4weft10thisThreadE]
  mrs x16, tpidr_el0
  add x13, x13, x16
  ldp x16, x17, [x13, #.LThreadFloor] // and the top
  cmp sp, x16
  b.lo .Lend_caller
  cmp sp, x17
  b.hs .Lend_caller
  mov w13, #.LNoNesting
  cmp w12, w13
  b.eq .Lend_caller
.Lnest_in_chain:
  add w12, w12, #1
  orr w11, w11, w12
.Lnest:
  push_frame
  sub sp, sp, #.LShortFrameBytes + .LFrameHeaderBytes + .LArgumentBytes
  stp x11, x9, [x29, #.LFrameShape] // and the link
  sturb w14, [x29, #.LFrameRoute]
  arguments stp
  sub x0, x29, #.LShortFrameBytes
  guarded bl weftEnterShort
  mov x14, x0
  arguments ldp
  find_body
  cbz x14, .Lstep_aside

  count_stack_words
  sub x14, x14, x13, lsl #3
  and sp, x14, #-16
  add x10, x29, #16
  copy_words x10, sp
  guarded blr x16
.Lreturned:
  sub sp, sp, #.LResultBytes
  results stp
  sub x0, x29, #.LShortFrameBytes
  mov x1, #0
  guarded bl weftLeaveShort
  results ldp
  pop_frame_and ret

.Lstep_aside:
  pop_frame_and br x16

.Lpad:
  hint #36 // bti j
  str x0, [sp, #-16]!
  mov x1, x0
  sub x0, x29, #.LShortFrameBytes
  bl weftLeaveShort
  ldr x0, [sp]
  bl _Unwind_Resume

  // Makes the tail call as if the caller had not been hooked, and starts again.
  without_frame
.Lend_caller:
  push_frame
  sub sp, sp, #.LArgumentBytes
  arguments stp
  ldr x0, [x29]
  sub x0, x0, #.LShortFrameBytes
  mov x1, #0
  bl weftLeaveShort
  arguments ldp
  pop_frame
  count_stack_words
  add x14, x29, #16
  copy_words sp, x14
  pop_frame
  b .Lstart
end_trampoline
)");

#endif
