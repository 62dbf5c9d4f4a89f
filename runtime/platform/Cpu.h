// Single instructions that the hot path needs, and what stands in for them on other CPUs.
#pragma once

#include <cstdint>

namespace weft::platform {

constexpr unsigned CacheLineBytes = 64;

// Meaningful only if hasSteadyCycleCounter().
inline std::uint64_t readCycleCounter() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  std::uint64_t ticks;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#else
  return 0;
#endif
}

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
