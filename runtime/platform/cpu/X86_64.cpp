// The routines that Cpu.h and Stacks.h declare, for x86-64.
#if defined(__x86_64__)

#include "runtime/platform/Cpu.h"

// The system calls are clone (56) and exit (60).
WEFT_ASSEMBLY_FUNCTION(weftClone, R"(
  mov %rcx, %r9; mov %rdx, %r10
  mov $56, %eax; syscall
  test %eax, %eax; jz 1f
  ret
1: .cfi_undefined %rip
  xor %ebp, %ebp
  mov %r8, %rdi; call *%r9
  mov %eax, %edi; mov $60, %eax; syscall)");

WEFT_ASSEMBLY_FUNCTION(weftCallOnStack, R"(
  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16
  mov %rsp, %rbp; .cfi_def_cfa_register %rbp
  mov %rdx, %rsp; call *%rsi
  leave; .cfi_def_cfa %rsp, 8
  ret)");

#endif
