// The routines that Cpu.h and Stacks.h declare, for AArch64.
#if defined(__aarch64__)

#include "runtime/platform/Cpu.h"

// The system calls are clone (220) and exit (93).
WEFT_ASSEMBLY_FUNCTION(weftClone, R"(
  mov x9, x3; mov x10, x4; mov x3, xzr; mov x4, x2
  mov x8, #220; svc 0
  cbz x0, 1f
  ret
1: .cfi_undefined x30
  mov x29, xzr
  mov x0, x10; blr x9
  mov x8, #93; svc 0)");

WEFT_ASSEMBLY_FUNCTION(weftCallOnStack, R"(
  stp x29, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8
  mov x29, sp; .cfi_def_cfa_register x29
  mov sp, x2; blr x1
  mov sp, x29; ldp x29, x30, [sp], #16; .cfi_def_cfa sp, 0; .cfi_restore x29; .cfi_restore x30
  ret)");

#endif
