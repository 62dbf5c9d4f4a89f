// The trampoline for x86-64. It has record/Shortcuts.h inline, and calls C++ for anything else.
//
// Until the body is called only rax, r10 and r11 are free, and after it rax, rdx, xmm0 and xmm1 hold
// the result.
#if defined(__x86_64__)

#include "runtime/core/CallCounts.h"
#include "runtime/entry/Assembly.h"
#include "runtime/record/Shortcuts.h"

namespace weft {

WEFT_CONSTANT(StateId, 4, offsetof(SiteState, id));
WEFT_CONSTANT(StateBrevity, 12, offsetof(SiteState, brevity));
WEFT_CONSTANT(ProvedBrief, 3, ProvedBrief);
WEFT_CONSTANT(Skipped, 0, Timing::Skipped);
WEFT_CONSTANT(Read, 1, Timing::Read);
WEFT_CONSTANT(Enter, 1, RawKind::Enter);
WEFT_CONSTANT(Return, 2, RawKind::Return);
WEFT_CONSTANT(Time, 11, RawKind::Time);
WEFT_CONSTANT(Padding, 10, Padding.word);
WEFT_CONSTANT(PositionShift, 30, format::PositionShift);
WEFT_CONSTANT(ThreadLog, 0, offsetof(ThreadState, log));
WEFT_CONSTANT(ThreadSeal, 32, offsetof(ThreadState, seal));
WEFT_CONSTANT(ThreadScopes, 36, offsetof(ThreadState, scopes));
WEFT_CONSTANT(ThreadCounts, 112, offsetof(ThreadState, counts));
WEFT_CONSTANT(ThreadOutsideCalls, 120, offsetof(ThreadState, outsideCalls));
WEFT_CONSTANT(TableSize, 0, offsetof(CountTable, size));
WEFT_CONSTANT(TableCounters, 8, sizeof(CountTable));
WEFT_CONSTANT(IntactThread, 0x3c5e17a9, ThreadState::Seal);
WEFT_CONSTANT(LogSeal, 20, offsetof(ThreadLog, seal));
WEFT_CONSTANT(IntactLog, 0x57ef710d, ThreadLog::Seal);
WEFT_CONSTANT(LogCursor, 0, offsetof(ThreadLog, cursor));
WEFT_CONSTANT(LogLastReading, 8, offsetof(ThreadLog, lastReading));
WEFT_CONSTANT(LogCallsUntilSample, 16, offsetof(ThreadLog, callsUntilSample));
WEFT_CONSTANT(LogCoarseTick, 24, offsetof(ThreadLog, coarseTick));
WEFT_CONSTANT(LogReviewDue, 32, offsetof(ThreadLog, reviewDue));
WEFT_CONSTANT(AddressBits, 48, Cursor::AddressBits);
WEFT_CONSTANT(CursorStep, -0xfffffffffff8, Cursor::Step);
WEFT_CONSTANT(TimingSlow, 24, offsetof(TraceTiming, slow));
WEFT_FRAME_FIELD(FrameIdentity, -24, identity);
WEFT_FRAME_FIELD(FrameTiming, -11, timing);

} // namespace weft

asm(R"(
.set .LSpilledRdx, -40 # in the red zone
.set .LSpilledRdxWithoutFrame, .LSpilledRdx - 8
.set .LFrameTwin, .LFrameStartTicks # until the route is known
.set .LTwinWithoutFrame, .LFrameTwin - 8
.set .LSavedR11, 8 * 16 + 8 * 8
.set .LArgumentBytes, 8 * 16 + 10 * 8

# From the link in r10, into r11. It destroys rdx.
.macro find_state
  movslq (%r10), %r11
  add %r10, %r11
  movslq .LSiteState(%r11), %rdx
  add %rdx, %r11
.endm

.macro find_thread into
  mov _ZN4weft10thisThreadE@gottpoff(%rip), \into
.endm

# Replaces what find_thread gave with the log. A signal handler that forks wipes the log, so a
# pointer in it is good only if it is loaded before the seal is checked.
.macro find_log thread, otherwise, tick
  cmpl $.LIntactThread, %fs:.LThreadSeal(\thread)
  jne \otherwise
  mov %fs:.LThreadLog(\thread), \thread
  test \thread, \thread
  jz \otherwise
  .ifnb \tick
    mov .LLogCoarseTick(\thread), \tick
  .endif
  cmpl $.LIntactLog, .LLogSeal(\thread)
  jne \otherwise
.endm

.macro load_log into, otherwise, tick
  find_thread \into
  find_log \into, \otherwise, \tick
.endm

# Into rax. It destroys rdx.
.macro read_clock
  rdtsc
  shl $32, %rdx
  or %rdx, %rax
.endm

# Records an event without a time. It destroys all three registers.
.macro append log, scratch, identity, kind, otherwise
  movabs $.LCursorStep, \scratch
  xadd \scratch, .LLogCursor(\log)
  js \otherwise
  movabs $(1 << .LAddressBits) - 1, \log
  and \log, \scratch
  or $\kind, \identity
  mov \identity, (\scratch)
.endm

# The same with a time. `otherwise` must use pad_last_slot.
.macro append_timed log, scratch, identity, kind, ticks, otherwise
  movabs $2 * .LCursorStep, \scratch
  xadd \scratch, .LLogCursor(\log)
  movabs $(2 << .LAddressBits) - 1, \log
  cmp \log, \scratch
  jle \otherwise
  shr \log
  and \scratch, \log
  shl $4, \ticks
  or $.LTime, \ticks
  mov \ticks, 8(\log)
  or $\kind, \identity
  mov \identity, (\log)
.endm

.macro pad_last_slot log, scratch, then
  shr \log
  cmp \log, \scratch
  jle \then
  and \scratch, \log
  movq $.LPadding, (\log)
  jmp \then
.endm

.macro find_body
  movzbl .LFrameBodyDistance(%rbp), %r11d
  add .LFrameLink(%rbp), %r11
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

.macro go_to_body
  mov .LSpilledRdxWithoutFrame(%rsp), %rdx
  shr $8 * (.LFrameBodyDistance - .LFrameShape), %eax
  add %r10, %rax
  jmp *%rax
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
  .irp name, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
    mov %\name, .Lplace(%rsp)
    .set .Lplace, .Lplace + 8
  .endr
.endm

.macro restore_arguments
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movaps \n * 16(%rsp), %xmm\n
  .endr
  .set .Lplace, 8 * 16
  .irp name, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
    mov .Lplace(%rsp), %\name
    .set .Lplace, .Lplace + 8
  .endr
.endm

.macro if_tail_called then
  lea .Lbody_calls_end(%rip), %rdx
  sub (%rsp), %rdx
  cmp $.Lbody_calls_end - .Lbody_calls_begin, %rdx
  jb \then
.endm

.macro begin_short_frame
  push_frame
  sub $.LShortFrameBytes, %rsp
  mov %r10, .LFrameLink(%rbp)
  mov %rax, .LFrameShape(%rbp) # and a timing of Skipped
.endm

# From the state in r11, into r10 and the frame. It leaves the thread in r11, and destroys rdx.
.macro name_call
  mov .LStateId(%r11), %edx
  mov %rbp, %r10
  shr $4, %r10
  shl $.LPositionShift - 4, %r10
  or %rdx, %r10
  shl $4, %r10
  mov %r10, .LFrameIdentity(%rbp)
  find_thread %r11
.endm

# Leaves the log in r11 and its last reading in rax. The flags say "below" after a tick.
.macro begin_adaptive_entry
  find_log %r11, .Lenter_slowly, %rdx
  decl .LLogCallsUntilSample(%r11)
  jle .Lenter_slowly
  mov .LLogLastReading(%r11), %rax
  cmp (%rdx), %rax
.endm

begin_trampoline
  endbr64
.Lstart:
  mov %rdx, .LSpilledRdxWithoutFrame(%rsp)
  mov %r11, .LTwinWithoutFrame(%rsp)
  find_state
  cmpl $.LStateSeal ^ .LRecordAdaptive, .LStateGate(%r11)
  jne .Lother_route
  cmpb $.LProvedBrief, .LStateBrevity(%r11)
  jb .Lhook
  if_tail_called .Ltail_called
  begin_short_frame
  movb $.LRecordAdaptive, .LFrameRoute(%rbp)
  name_call
  cmp %fs:.LThreadMark(%r11), %rbp
  jb .Lbrief_below_mark
.Lenter_brief:
  begin_adaptive_entry
  jb .Lenter_slowly
  mov %rax, .LFrameStartTicks(%rbp)
  append %r11, %rdx, %r10, .LEnter, .Lenter_slowly
  mov .LSpilledRdx(%rbp), %rdx
.Lbody_calls_begin:
  call_body_without_stack_arguments
.Lleave_untimed:
  load_log %rdi, .Lleave_slowly, %rcx
  mov .LFrameStartTicks(%rbp), %rsi
  cmp (%rcx), %rsi
  jb .Lleave_slowly
  mov .LFrameIdentity(%rbp), %rsi
  append %rdi, %rcx, %rsi, .LReturn, .Lleave_slowly
  pop_frame_and ret

  .p2align 5
  .cfi_remember_state
  without_frame
.Lother_route:
  testb $.LCount & .LIfInside, .LStateGate(%r11)
  jnz .Lwithout_frame
.Lhook:
  if_tail_called .Ltail_called
.Lnest:
  begin_short_frame
  .cfi_restore_state
  mov .LStateGate(%r11), %eax
  xor $.LStateSeal, %eax
  lea -.LRecordExact(%rax), %edx
  cmp $.LRecordAdaptive - .LRecordExact, %edx
  ja .Lneeds_frame
  mov %al, .LFrameRoute(%rbp)
  movzbl .LStateBrevity(%r11), %edx
  shl $8, %edx
  or %edx, %eax # the route in al, and the brevity in ah
  name_call
  cmp %fs:.LThreadMark(%r11), %rbp
  jb .Lbelow_mark
.Lhas_room:
  cmp $.LRecordAdaptive, %al
  je .Lenter_adaptive
  find_log %r11, .Lenter_slowly
.Lenter_timed:
  movb $.LRead, .LFrameTiming(%rbp)
  read_clock
  mov %rax, .LLogLastReading(%r11)
  mov %rax, .LFrameStartTicks(%rbp)
  append_timed %r11, %rdx, %r10, .LEnter, %rax, .Lno_room_for_entry
  mov .LSpilledRdx(%rbp), %rdx
  call_body_without_stack_arguments
.Lleave_timed:
  load_log %rdi, .Lleave_slowly
  read_clock_after_body
  mov %r10, .LLogLastReading(%rdi)
  mov %r10, %rcx
  sub .LFrameStartTicks(%rbp), %rcx
  cmp _ZN4weft11traceTimingE + .LTimingSlow(%rip), %rcx
  jae .Lleave_slowly
  cmp .LLogReviewDue(%rdi), %r10
  jae .Lleave_slowly
  mov .LFrameIdentity(%rbp), %rsi
  append_timed %rdi, %rcx, %rsi, .LReturn, %r10, .Lno_room_for_return
  pop_frame_and ret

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
  je .Lleave_timed
  cmpb $.LRecordAdaptive, .LFrameRoute(%rbp)
  jne .Lleave_slowly
  cmpb $.LSkipped, .LFrameTiming(%rbp)
  je .Lleave_untimed
  cmpb $.LRead, .LFrameTiming(%rbp)
  je .Lleave_timed
  jmp .Lleave_slowly

.Lno_room_for_entry:
  pad_last_slot %r11, %rdx, .Lenter_slowly
.Lno_room_for_return:
  pad_last_slot %rdi, %rcx, .Lleave_slowly

.Lenter_adaptive:
  cmp $.LProvedBrief, %ah
  jae .Lenter_brief
  begin_adaptive_entry
  jae .Lenter_timed
  jmp .Lenter_slowly

.Lbrief_below_mark:
  mov $.LProvedBrief << 8 | .LRecordAdaptive, %eax
.Lbelow_mark:
  cmp %fs:.LThreadFloor(%r11), %rbp
  jb .Lhas_room
  jmp .Lenter_slowly

.Lneeds_frame:
  mov .LSpilledRdx(%rbp), %rdx
  mov .LFrameTwin(%rbp), %r11
  test %r11, %r11
  jnz .Lgo_to_r11
  lea -.LCount(%rax), %r11d
  cmp $.LIfInside - .LCount, %r11d
  jbe 1f
  cmp $.LAdvice, %eax
  jne .Lstep_aside
1:mov %al, .LFrameRoute(%rbp)
.Lenter_slowly:
  mov .LSpilledRdx(%rbp), %rdx
  sub $.LFrameHeaderBytes, %rsp
  save_arguments
  lea -.LShortFrameBytes(%rbp), %rdi
  guarded call weftEnterShort
  mov %rax, .LSavedR11(%rsp)
  restore_arguments
  test %r11, %r11
  jz .Lstep_aside
  mov %r11, %rsp
  jmp .Lcall_any
.Lstep_aside:
  find_body
.Lgo_to_r11:
  pop_frame_and jmp *%r11

.Lleave_slowly:
  and $-16, %rsp
  push %rax
  push %rdx
  sub $32, %rsp
  movaps %xmm0, (%rsp)
  movaps %xmm1, 16(%rsp)
  lea -.LShortFrameBytes(%rbp), %rdi
  xor %esi, %esi
  guarded call weftLeaveShort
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
  lea -.LShortFrameBytes(%rbp), %rdi
  mov %rax, %rsi
  call weftLeaveShort
  mov (%rsp), %rdi
  call _Unwind_Resume@PLT

  # rbp is still the frame of the call that is ending.
  without_frame
.Ltail_called:
  cmpw $.LMaxTailChain, .LFrameTailChain(%rbp)
  jb .Lnest_in_chain
  cmpq $0, .LTwinWithoutFrame(%rsp)
  je .Lend_caller
  find_thread %rdx
  cmp %fs:.LThreadFloor(%rdx), %rsp
  jb .Lend_caller
  cmp %fs:.LThreadTop(%rdx), %rsp
  jae .Lend_caller
  cmpw $.LNoNesting, .LFrameTailChain(%rbp)
  je .Lend_caller
.Lnest_in_chain:
  movzwl .LFrameTailChain(%rbp), %edx
  inc %edx
  or %edx, %eax
  jmp .Lnest

  # Makes the tail call as if the caller had not been hooked, and starts again.
.Lend_caller:
  mov .LTwinWithoutFrame(%rsp), %r11
  mov .LSpilledRdxWithoutFrame(%rsp), %rdx
  push_frame
  save_arguments
  mov (%rbp), %rdi
  sub $.LShortFrameBytes, %rdi
  xor %esi, %esi
  call weftLeaveShort
  restore_arguments
  leave
  without_frame
  mov %rdx, -8(%rsp)
  mov %rcx, -16(%rsp)
  mov %eax, %edx
  shr $8 * (.LFrameStackWords - .LFrameShape), %edx
  movzbl %dl, %edx
  jmp 5f
4:mov (%rsp, %rdx, 8), %rcx
  mov %rcx, 8(%rbp, %rdx, 8)
  dec %edx
5:test %edx, %edx
  jnz 4b
  # A shadow stack, if there is one, must drop the return address too.
  rdsspq %rdx
  test %rdx, %rdx
  jz 6f
  mov $1, %edx
  incsspq %rdx
6:mov -8(%rsp), %rdx
  mov -16(%rsp), %rcx
  leave
  jmp .Lstart

  # There is no frame, and the body returns straight to its caller.
  .p2align 6
.Lwithout_frame:
  cmpl $.LStateSeal ^ .LCount, .LStateGate(%r11)
  jne .Lif_inside
  # core/CallCounts.h
  mov .LStateId(%r11), %edx
  find_thread %r11
  cmpq $.LIntactThread, %fs:.LThreadSeal(%r11) # and the scopes after it, which must be zero
  jne .Lnot_counted
  mov %fs:.LThreadCounts(%r11), %r11
  test %r11, %r11
  jz .Lnot_counted
  mov (%r11), %r11
  test %r11, %r11
  jz .Lnot_counted
  cmp .LTableSize(%r11), %rdx
  jae .Lnot_counted
  lea .LTableCounters(%r11, %rdx, 8), %r11
  cmpq $0, (%r11)
  je .Lnot_counted
  incq (%r11)
  go_to_body
.Lnot_counted:
  find_state
  jmp .Lhook

  # advice/Under.h
  .p2align 5
.Lif_inside:
  find_thread %rdx
  cmpl $.LIntactThread, %fs:.LThreadSeal(%rdx)
  jne .Lhook
  cmpl $0, %fs:.LThreadOutsideCalls(%rdx)
  jle .Lhook
  decl %fs:.LThreadOutsideCalls(%rdx)
  go_to_body
end_trampoline
)");

#endif
