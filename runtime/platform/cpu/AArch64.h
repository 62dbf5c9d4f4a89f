// AArch64. Cpu.h says what each name means.
#pragma once

#include <cstdint>

namespace weft::platform {

inline long enterKernel(long number, const long (&words)[6]) {
  register long call asm("x8") = number;
  register long first asm("x0") = words[0];
  register long second asm("x1") = words[1];
  register long third asm("x2") = words[2];
  register long fourth asm("x3") = words[3];
  register long fifth asm("x4") = words[4];
  register long sixth asm("x5") = words[5];
  asm volatile("svc 0"
               : "+r"(first)
               : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "memory");
  return first;
}

inline std::uint64_t readCycleCounter() {
  std::uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}

inline std::uint64_t exchangeFloatState(std::uint64_t state) {
  std::uint64_t control;
  std::uint64_t status;
  asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
  asm volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(state >> 32), "r"(state & 0xffffffff));
  return control << 32 | status;
}
constexpr std::uint64_t DefaultFloatState = 0;

constexpr const char *VdsoClockSymbol = "__kernel_clock_gettime";
constexpr unsigned CallSlot = 1026, AddressSlot = 1025; // R_AARCH64_JUMP_SLOT and _GLOB_DAT
constexpr int JumpStackSlot = 13, JumpRotation = 0;

} // namespace weft::platform
