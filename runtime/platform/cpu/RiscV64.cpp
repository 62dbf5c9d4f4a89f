// The routines that Cpu.h and Stacks.h declare, for 64-bit RISC-V.
#if defined(__riscv)

#include "runtime/platform/Cpu.h"

// The system calls are clone (220) and exit (93).
WEFT_ASSEMBLY_FUNCTION(weftClone, R"(
  mv t1, a3; mv t2, a4; li a3, 0; mv a4, a2
  li a7, 220; ecall
  beqz a0, 1f
  ret
1: .cfi_undefined ra
  li s0, 0
  mv a0, t2; jalr t1
  li a7, 93; ecall)");

WEFT_ASSEMBLY_FUNCTION(weftCallOnStack, R"(
  addi sp, sp, -16; .cfi_def_cfa_offset 16
  sd ra, 8(sp); sd s0, 0(sp); .cfi_offset ra, -8; .cfi_offset s0, -16
  addi s0, sp, 16; .cfi_def_cfa s0, 0
  mv sp, a2; jalr a1
  addi sp, s0, -16; .cfi_def_cfa sp, 16
  ld ra, 8(sp); ld s0, 0(sp); .cfi_restore ra; .cfi_restore s0
  addi sp, sp, 16; .cfi_def_cfa_offset 0
  ret)");

#endif
