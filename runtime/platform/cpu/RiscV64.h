// 64-bit RISC-V. Cpu.h says what each name means.
#pragma once

#include <cstdint>

namespace weft::platform {

inline long enterKernel(long number, const long (&words)[6]) {
  register long call asm("a7") = number;
  register long first asm("a0") = words[0];
  register long second asm("a1") = words[1];
  register long third asm("a2") = words[2];
  register long fourth asm("a3") = words[3];
  register long fifth asm("a4") = words[4];
  register long sixth asm("a5") = words[5];
  asm volatile("ecall"
               : "+r"(first)
               : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "memory");
  return first;
}

inline std::uint64_t readCycleCounter() { return 0; }

inline std::uint64_t exchangeFloatState(std::uint64_t state) {
  asm volatile("fscsr %0, %0" : "+r"(state));
  return state;
}
constexpr std::uint64_t DefaultFloatState = 0;

constexpr const char *VdsoClockSymbol = "__vdso_clock_gettime";
// R_RISCV_JUMP_SLOT. A slot for an address cannot be told from a variable, which must stay as it is.
constexpr unsigned CallSlot = 5, AddressSlot = CallSlot;
constexpr int JumpStackSlot = 13, JumpRotation = 0;

} // namespace weft::platform
