// The routines that Cpu.h and Stacks.h declare, for 32-bit x86.
#if defined(__i386__)

#include "runtime/platform/Cpu.h"

#define WEFT_PUSH(name) "push %" #name "; .cfi_adjust_cfa_offset 4; .cfi_rel_offset %" #name ", 0\n"
#define WEFT_POP(name) "pop %" #name "; .cfi_adjust_cfa_offset -4; .cfi_restore %" #name "\n"
// After this, the first argument is at 20(%esp).
#define WEFT_SAVE WEFT_PUSH(ebp) WEFT_PUSH(edi) WEFT_PUSH(esi) WEFT_PUSH(ebx)
#define WEFT_RETURN WEFT_POP(ebx) WEFT_POP(esi) WEFT_POP(edi) WEFT_POP(ebp) "ret\n"

WEFT_ASSEMBLY_FUNCTION(weftEnterKernel, WEFT_SAVE R"(
  mov 24(%esp), %eax
  mov (%eax), %ebx; mov 4(%eax), %ecx; mov 8(%eax), %edx
  mov 12(%eax), %esi; mov 16(%eax), %edi; mov 20(%eax), %ebp
  mov 20(%esp), %eax; int $0x80
)" WEFT_RETURN);

// The system calls are clone (120) and exit (1).
WEFT_ASSEMBLY_FUNCTION(weftClone, WEFT_SAVE R"(
  mov 24(%esp), %ecx; sub $16, %ecx
  mov 36(%esp), %eax; mov %eax, (%ecx)
  mov 20(%esp), %ebx; mov 28(%esp), %edx; xor %esi, %esi; mov %edx, %edi; mov 32(%esp), %ebp
  mov $120, %eax; int $0x80
  test %eax, %eax; jz 1f
)" WEFT_RETURN R"(
1: .cfi_undefined %eip
  mov %ebp, %eax; xor %ebp, %ebp; call *%eax
  mov %eax, %ebx; mov $1, %eax; int $0x80)");

WEFT_ASSEMBLY_FUNCTION(weftCallOnStack, WEFT_PUSH(ebp) R"(
  mov %esp, %ebp; .cfi_def_cfa_register %ebp
  mov 16(%ebp), %eax; lea -12(%eax), %esp
  push 8(%ebp); call *12(%ebp)
  leave; .cfi_def_cfa %esp, 4; .cfi_restore %ebp
  ret)");

#endif
