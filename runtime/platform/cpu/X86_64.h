// x86-64. Cpu.h says what each name means.
#pragma once

#include <cstdint>

namespace weft::platform {

inline long enterKernel(long number, const long (&words)[6]) {
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

inline std::uint64_t readCycleCounter() { return __builtin_ia32_rdtsc(); }

// The runtime does no x87 arithmetic.
inline std::uint64_t exchangeFloatState(std::uint64_t state) {
  const std::uint64_t previous = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(static_cast<unsigned>(state));
  return previous;
}
constexpr std::uint64_t DefaultFloatState = 0x1f80;

constexpr const char *VdsoClockSymbol = "__vdso_clock_gettime";
constexpr unsigned CallSlot = 7, AddressSlot = 6; // R_X86_64_JUMP_SLOT and _GLOB_DAT
constexpr int JumpStackSlot = 6, JumpRotation = 17;

} // namespace weft::platform
