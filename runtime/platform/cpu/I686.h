// 32-bit x86, with SSE2. Cpu.h says what each name means.
#pragma once

#include <cstdint>

// A call takes every register, so it cannot be inline.
extern "C" [[gnu::visibility("hidden")]] long weftEnterKernel(long number, const long *words);

namespace weft::platform {

inline long enterKernel(long number, const long (&words)[6]) {
  return weftEnterKernel(number, words);
}

inline std::uint64_t readCycleCounter() { return 0; }

// From the top: x87's status word, its control word, and SSE's register. 64-bit integers are
// converted by x87 instructions, which raise flags too.
inline std::uint64_t exchangeFloatState(std::uint64_t state) {
  std::uint16_t x87[14];
  asm volatile("fnstenv %0" : "=m"(x87));
  const std::uint64_t previous =
      std::uint64_t{x87[2]} << 48 | std::uint64_t{x87[0]} << 32 | __builtin_ia32_stmxcsr();
  x87[0] = static_cast<std::uint16_t>(state >> 32);
  x87[2] = static_cast<std::uint16_t>(state >> 48);
  asm volatile("fldenv %0" : : "m"(x87));
  __builtin_ia32_ldmxcsr(static_cast<unsigned>(state));
  return previous;
}
constexpr std::uint64_t DefaultFloatState = 0x037f'0000'1f80;

constexpr const char *VdsoClockSymbol = "__vdso_clock_gettime64";
constexpr unsigned CallSlot = 7, AddressSlot = 6; // R_386_JMP_SLOT and _GLOB_DAT
constexpr int JumpStackSlot = 4, JumpRotation = 9;

} // namespace weft::platform
