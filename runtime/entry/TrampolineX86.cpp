// The trampoline for x86-64. It has record/Shortcuts.h inline, and calls C++ for anything else.
//
// A stub arrives with the LightState in r11. Until the body is called only rax, r10 and r11 are
// free, and after it rax, rdx, xmm0 and xmm1 hold the result.
#if defined(__x86_64__)

#include "runtime/entry/Assembly.h"
#include "runtime/record/Shortcuts.h"

namespace weft {

WEFT_CONSTANT(StatePlan, 0, offsetof(SiteState, plan));
WEFT_CONSTANT(StateId, 8, offsetof(SiteState, id));
WEFT_CONSTANT(StateBrevity, 12, offsetof(SiteState, brevity));
WEFT_CONSTANT(ProvedBrief, 3, ProvedBrief);
WEFT_CONSTANT(PlanRoute, 0, offsetof(Plan, routes)); // the first: light sites have no values
WEFT_CONSTANT(RecordExact, 1, Route::RecordExact);
WEFT_CONSTANT(RecordAdaptive, 2, Route::RecordAdaptive);
WEFT_CONSTANT(Skipped, 0, Timing::Skipped);
WEFT_CONSTANT(Read, 1, Timing::Read);
WEFT_CONSTANT(Enter, 1, RawKind::Enter);
WEFT_CONSTANT(Return, 2, RawKind::Return);
WEFT_CONSTANT(EventTicks, 8, offsetof(RawEvent, ticks));
WEFT_CONSTANT(PositionShift, 30, format::PositionShift);
WEFT_CONSTANT(ThreadLog, 0, offsetof(ThreadState, log));
WEFT_CONSTANT(LogCursor, 0, offsetof(ThreadLog, cursor));
WEFT_CONSTANT(LogLastReading, 8, offsetof(ThreadLog, lastReading));
WEFT_CONSTANT(LogCallsUntilSample, 16, offsetof(ThreadLog, callsUntilSample));
WEFT_CONSTANT(LogCoarseTick, 24, offsetof(ThreadLog, coarseTick));
WEFT_CONSTANT(AddressBits, 48, Cursor::AddressBits);
WEFT_CONSTANT(CursorStep, -0xfffffffffff0, Cursor::Step);
WEFT_CONSTANT(TimingSlow, 24, offsetof(TraceTiming, slow));
WEFT_FRAME_FIELD(FrameStartTicks, -32, startTicks);
WEFT_FRAME_FIELD(FrameIdentity, -24, identity);
WEFT_FRAME_FIELD(FrameRoute, -14, route);
WEFT_FRAME_FIELD(FrameTiming, -13, timing);

} // namespace weft

asm(R"(
.set .LSpilledRdx, -40 # in the red zone
.set .LArgumentBytes, 8 * 16 + 8 * 8

.macro load_log into, otherwise
  mov _ZN4weft10thisThreadE@gottpoff(%rip), \into
  mov %fs:.LThreadLog(\into), \into
  test \into, \into
  jz \otherwise
.endm

.macro if_ticked_since log, ticks, scratch, then
  mov .LLogCoarseTick(\log), \scratch
  mov (\scratch), \scratch
  cmp \scratch, \ticks
  jb \then
.endm

# Into rax. It destroys rdx.
.macro read_clock
  rdtsc
  shl $32, %rdx
  or %rdx, %rax
.endm

# Leaves the slot's address in `log`, and destroys `scratch`.
.macro reserve log, scratch, otherwise
  movabs $.LCursorStep, \scratch
  xadd \scratch, .LLogCursor(\log)
  movabs $(1 << .LAddressBits) - 1, \log
  cmp \log, \scratch
  jle \otherwise
  and \scratch, \log
.endm

# Without `ticks` the slot keeps its zero.
.macro fill slot, kind, identity, ticks
  or $\kind, \identity
  .ifnb \ticks
    mov \ticks, .LEventTicks(\slot)
  .endif
  mov \identity, (\slot)
.endm

.macro find_body
  mov .LFrameState(%rbp), %r11
  movslq .LStateBody(%r11), %rax
  lea .LStateBody(%r11, %rax), %r11
.endm

# Records the entry, which r10 names, in the log that r11 points to.
.macro append_entry ticks
  reserve %r11, %rdx, .Lenter_slowly
  mov .LSpilledRdx(%rbp), %rdx
  fill %r11, .LEnter, %r10, \ticks
.endm

.macro call_body_without_stack_arguments
  cmpb $0, .LFrameStackWords(%rbp)
  jne .Lcall_any
  find_body
  guarded call *%r11
.endm

# rax and rdx wait in r8 and r9.
.macro read_clock_after_body
  mov %rax, %r8
  mov %rdx, %r9
  read_clock
  mov %rax, %r10
  mov %r8, %rax
  mov %r9, %rdx
.endm

# Records the return in the log that rdi points to, and returns.
.macro append_return ticks
  mov .LFrameIdentity(%rbp), %rsi
  reserve %rdi, %rcx, .Lleave_slowly
  fill %rdi, .LReturn, %rsi, \ticks
  pop_frame_and ret
.endm

.macro push_frame
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
.endm

.macro without_frame
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
.endm

.macro pop_frame_and instruction:vararg
  .cfi_remember_state
  leave
  without_frame
  \instruction
  .cfi_restore_state
.endm

.macro save_arguments
  and $-16, %rsp
  sub $.LArgumentBytes, %rsp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps %xmm\n, \n * 16(%rsp)
  .endr
  .set .Lplace, 8 * 16
  .irp name, rdi, rsi, rdx, rcx, r8, r9, r10, r11
    mov %\name, .Lplace(%rsp)
    .set .Lplace, .Lplace + 8
  .endr
.endm

.macro restore_arguments
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps \n * 16(%rsp), %xmm\n
  .endr
  .set .Lplace, 8 * 16
  .irp name, rdi, rsi, rdx, rcx, r8, r9, r10, r11
    mov .Lplace(%rsp), %\name
    .set .Lplace, .Lplace + 8
  .endr
.endm

begin_trampoline
  endbr64
.Lstart:
  movzwl .LStateShape(%r11), %r10d
  lea .Lbody_calls_end(%rip), %rax
  sub (%rsp), %rax
  cmp $.Lbody_calls_end - .Lbody_calls_begin, %rax
  jae .Lnest
  # Tail-called, so rbp is still the frame of the call that is ending.
  movzbl .LFrameTailChain(%rbp), %eax
  cmp $.LMaxTailChain, %eax
  jae .Lend_caller
  inc %eax
  shl $8, %eax
  or %eax, %r10d
.Lnest:
  push_frame
  sub $.LLightFrameBytes, %rsp
  mov %r11, .LFrameState(%rbp)
  mov %r10d, .LFrameStackWords(%rbp) # the shape, and a timing of Skipped
  mov %rdx, .LSpilledRdx(%rbp)
  mov __weft_token@gottpoff(%rip), %rax
  cmpq $0, %fs:(%rax)
  jne .Lenter_slowly
  mov .LStatePlan(%r11), %rax
  test %rax, %rax
  jz .Lenter_slowly
  mov %rbp, %r10
  shr $4, %r10
  shl $.LPositionShift, %r10
  mov .LStateId(%r11), %edx
  shl $4, %edx
  or %rdx, %r10
  mov %r10, .LFrameIdentity(%rbp)
  movzbl .LStateBrevity(%r11), %edx
  movzbl .LPlanRoute(%rax), %eax
  mov %al, .LFrameRoute(%rbp)
  load_log %r11, .Lenter_slowly
  cmp $.LRecordAdaptive, %eax
  jne .Lenter_exact

  decl .LLogCallsUntilSample(%r11)
  jle .Lenter_slowly
  if_ticked_since %r11, .LLogLastReading(%r11), %rax, .Lenter_slowly
  mov .LLogLastReading(%r11), %rax
  cmp $.LProvedBrief, %edx
  jb .Lenter_timed
  mov %rax, .LFrameStartTicks(%rbp)
  append_entry
.Lbody_calls_begin:
  call_body_without_stack_arguments
.Lleave_untimed:
  load_log %rdi, .Lleave_slowly
  if_ticked_since %rdi, .LFrameStartTicks(%rbp), %rcx, .Lleave_slowly
  append_return

  .p2align 5
.Lenter_exact:
  cmp $.LRecordExact, %eax
  jne .Lenter_slowly
  read_clock
  append_entry %rax
  call_body_without_stack_arguments
.Lleave_exact:
  load_log %rdi, .Lleave_slowly
  read_clock_after_body
  append_return %r10

.Lenter_timed:
  movb $.LRead, .LFrameTiming(%rbp)
  read_clock
  mov %rax, .LLogLastReading(%r11)
  mov %rax, .LFrameStartTicks(%rbp)
  append_entry %rax
.Lcall_any:
  movzbl .LFrameStackWords(%rbp), %eax
  test %eax, %eax
  jz 3f
  test $1, %al
  jz 2f
  push %rax # keeps the stack aligned
2:pushq 8(%rbp, %rax, 8)
  dec %eax
  jnz 2b
3:find_body
  guarded call *%r11
.Lbody_calls_end:
  cmpb $.LRecordExact, .LFrameRoute(%rbp)
  je .Lleave_exact
  cmpb $.LRecordAdaptive, .LFrameRoute(%rbp)
  jne .Lleave_slowly
  cmpb $.LSkipped, .LFrameTiming(%rbp)
  je .Lleave_untimed
  cmpb $.LRead, .LFrameTiming(%rbp)
  jne .Lleave_slowly
  load_log %rdi, .Lleave_slowly
  read_clock_after_body
  mov %r10, .LLogLastReading(%rdi)
  mov %r10, %rcx
  sub .LFrameStartTicks(%rbp), %rcx
  cmp _ZN4weft11traceTimingE + .LTimingSlow(%rip), %rcx
  jae .Lleave_slowly
  append_return %r10

.Lenter_slowly:
  mov .LSpilledRdx(%rbp), %rdx
  sub $.LFrameHeaderBytes, %rsp
  save_arguments
  lea -.LLightFrameBytes(%rbp), %rdi
  guarded call weftEnterLight
  restore_arguments
  test %rax, %rax
  js .Lstep_aside
  neg %rax
  lea -.LLightFrameBytes(%rbp, %rax), %rsp
  jmp .Lcall_any
.Lstep_aside:
  find_body
  pop_frame_and jmp *%r11

.Lleave_slowly:
  and $-16, %rsp
  push %rax
  push %rdx
  sub $32, %rsp
  movaps %xmm0, (%rsp)
  movaps %xmm1, 16(%rsp)
  lea -.LLightFrameBytes(%rbp), %rdi
  xor %esi, %esi
  guarded call weftLeaveLight
  movaps (%rsp), %xmm0
  movaps 16(%rsp), %xmm1
  mov 32(%rsp), %rdx
  mov 40(%rsp), %rax
  pop_frame_and ret

.Lpad:
  endbr64
  and $-16, %rsp
  push %rax
  push %rax
  lea -.LLightFrameBytes(%rbp), %rdi
  mov %rax, %rsi
  call weftLeaveLight
  mov (%rsp), %rdi
  call _Unwind_Resume@PLT

  # Makes the tail call as if the caller had not been hooked, and starts again.
  without_frame
.Lend_caller:
  push_frame
  save_arguments
  mov (%rbp), %rdi
  sub $.LLightFrameBytes, %rdi
  xor %esi, %esi
  call weftLeaveLight
  restore_arguments
  leave
  without_frame
  movzbl %r10b, %eax
  jmp 5f
4:mov (%rsp, %rax, 8), %r10
  mov %r10, 8(%rbp, %rax, 8)
  dec %eax
5:test %eax, %eax
  jnz 4b
  leave
  # A shadow stack, if there is one, must drop the return address too.
  rdsspq %rax
  test %rax, %rax
  jz .Lstart
  mov $1, %eax
  incsspq %rax
  jmp .Lstart
end_trampoline
)");

#endif
