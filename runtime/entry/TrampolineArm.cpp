// The trampoline for AArch64. It calls C++ for every entry and exit.
//
// A stub arrives with the LightState in x17. x9 to x17 are free; x0 to x8 and q0 to q7 may hold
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
.set .LArgumentBytes, 208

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
  \move x8, x17, [sp, #192]
.endm

// Copies x9 words, and destroys x9 and x12.
.macro copy_words from, to
  cbz x9, .Lcopied\@
.Lcopy\@:
  sub x9, x9, #1
  ldr x12, [\from, x9, lsl #3]
  str x12, [\to, x9, lsl #3]
  cbnz x9, .Lcopy\@
.Lcopied\@:
.endm

.macro find_body
  add x16, x17, #.LStateBody
  ldrsw x9, [x16]
  add x16, x16, x9
.endm

begin_trampoline
  hint #34 // bti c
.Lstart:
  ldrh w10, [x17, #.LStateShape]
  adr x9, .Lreturned
  cmp x9, x30
  b.ne .Lnest
  // Tail-called, so x29 is still the frame of the call that is ending.
  ldurb w9, [x29, #.LFrameTailChain]
  cmp w9, #.LMaxTailChain
  b.hs .Lend_caller
  add w9, w9, #1
  orr w10, w10, w9, lsl #8
.Lnest:
  push_frame
  sub sp, sp, #.LLightFrameBytes + .LFrameHeaderBytes + .LArgumentBytes
  stur x17, [x29, #.LFrameState]
  sturh w10, [x29, #.LFrameStackWords]
  arguments stp
  sub x0, x29, #.LLightFrameBytes
  guarded bl weftEnterLight
  mov x11, x0
  arguments ldp
  find_body
  tbnz x11, #63, .Lstep_aside

  ldurb w9, [x29, #.LFrameStackWords]
  add x11, x11, x9, lsl #3
  sub x11, x29, x11
  sub x11, x11, #.LLightFrameBytes
  and sp, x11, #-16
  add x10, x29, #16
  copy_words x10, sp
  guarded blr x16
.Lreturned:
  sub sp, sp, #.LResultBytes
  results stp
  sub x0, x29, #.LLightFrameBytes
  mov x1, #0
  guarded bl weftLeaveLight
  results ldp
  pop_frame_and ret

.Lstep_aside:
  pop_frame_and br x16

.Lpad:
  hint #36 // bti j
  str x0, [sp, #-16]!
  mov x1, x0
  sub x0, x29, #.LLightFrameBytes
  bl weftLeaveLight
  ldr x0, [sp]
  bl _Unwind_Resume

  // Makes the tail call as if the caller had not been hooked, and starts again.
  without_frame
.Lend_caller:
  push_frame
  sub sp, sp, #.LArgumentBytes
  arguments stp
  ldr x0, [x29]
  sub x0, x0, #.LLightFrameBytes
  mov x1, #0
  bl weftLeaveLight
  arguments ldp
  pop_frame
  ldrb w9, [x17, #.LStateShape]
  add x10, x29, #16
  copy_words sp, x10
  pop_frame
  b .Lstart
end_trampoline
)");

#endif
