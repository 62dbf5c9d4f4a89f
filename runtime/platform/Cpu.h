// What differs between CPUs. Each has a header in cpu/ that defines the names below, and a source
// file with the routines that need assembly.
//
//   enterKernel          a system call, which must use neither the C library nor thread-local storage
//   readCycleCounter     meaningful only if hasSteadyCycleCounter()
//   exchangeFloatState   sets the floating-point flags, traps and rounding mode, and returns the old
//   DefaultFloatState    no flags, no traps, and rounding to nearest
//   VdsoClockSymbol      the vDSO's clock_gettime, with 64-bit seconds
//   CallSlot, AddressSlot   the relocations that fill in a binary's imports
//   JumpStackSlot        the word of a jmp_buf that holds the stack pointer
//   JumpRotation         how far glibc rotates that word to the left
#pragma once

#if defined(__x86_64__) && defined(__LP64__)
#include "runtime/platform/cpu/X86_64.h"
#elif defined(__aarch64__) && defined(__LP64__)
#include "runtime/platform/cpu/AArch64.h"
#elif defined(__riscv) && defined(__LP64__) && defined(__riscv_flen)
#include "runtime/platform/cpu/RiscV64.h"
#elif defined(__i386__)
#include "runtime/platform/cpu/I686.h"
#else
#error "Weft's runtime supports these CPUs: x86_64, aarch64, riscv64 and i686"
#endif

extern "C" {
// The `clone` system call. The child runs `run` on the stack that ends at `top`, and exits with its
// result. `id` is for CLONE_PARENT_SETTID and CLONE_CHILD_CLEARTID. Returns the child's id, or minus
// the error number.
[[gnu::visibility("hidden")]] int weftClone(long flags, void *top, void *id, int (*run)(void *),
                                            void *argument);
}

// Defines a function in assembly that only the runtime sees.
#define WEFT_ASSEMBLY_FUNCTION(name, body)                                                         \
  asm(".pushsection .text; .p2align 2; .globl " #name "; .hidden " #name "; .type " #name          \
      ", %function\n" #name ": .cfi_startproc\n" body "\n.cfi_endproc; .size " #name               \
      ", . - " #name "; .popsection")

namespace weft::platform {

constexpr unsigned CacheLineBytes = 64;

// These two are atomic against this thread's signal handlers, but not against other threads.

// Returns the old value.
inline std::uint64_t addUninterrupted(std::uint64_t &word, std::uint64_t amount) {
#if defined(__x86_64__)
  asm volatile("xaddq %0, %1" : "+r"(amount), "+m"(word) : : "cc");
  return amount;
#else
  return __atomic_fetch_add(&word, amount, __ATOMIC_RELAXED);
#endif
}

inline bool replaceUninterrupted(std::uint64_t &word, std::uint64_t expected, std::uint64_t value) {
#if defined(__x86_64__)
  bool replaced;
  asm volatile("cmpxchgq %3, %1"
               : "=@ccz"(replaced), "+m"(word), "+a"(expected)
               : "r"(value)
               : "memory");
  return replaced;
#else
  return __atomic_compare_exchange_n(&word, &expected, value, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
#endif
}

} // namespace weft::platform
