// The thread's floating-point flags, traps and rounding mode. <fenv.h> would need libm.
#pragma once

#include <cstdint>

namespace weft::platform {

using FloatState = std::uint64_t;

// Returns the state that it replaces. The runtime does no x87 arithmetic.
inline FloatState exchangeFloatState([[maybe_unused]] FloatState state) {
#if defined(__x86_64__)
  const FloatState previous = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(static_cast<unsigned>(state));
  return previous;
#elif defined(__aarch64__)
  std::uint64_t control;
  std::uint64_t status;
  asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
  asm volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(state >> 32), "r"(state & 0xffffffff));
  return control << 32 | status;
#else
  return 0;
#endif
}

// No flags, no traps, and rounding to nearest.
#if defined(__x86_64__)
constexpr FloatState DefaultFloatState = 0x1f80;
#else
constexpr FloatState DefaultFloatState = 0;
#endif

} // namespace weft::platform
