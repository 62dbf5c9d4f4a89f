// The clock that stamps events, and the lengths of time that the recorder compares calls with.
#pragma once

#include "common/format/Format.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Cpu.h"
#include "runtime/support/Linkage.h"

#include <atomic>

namespace weft {

class Pointcut;

// Set before anything is recorded. Lengths are in ticks.
struct alignas(platform::CacheLineBytes) TraceTiming {
  bool cycleCounter = false;
  bool adaptive = false;
  std::uint64_t brief = 0;
  std::uint64_t min = 0;
  std::uint64_t slow = ~std::uint64_t{0};
  format::HookCost hookCost{};
  double ticksPerNs = 1;
  // The only functions that can be slow, or null for all. It may change while recording.
  std::atomic<const Pointcut *> slowIn = nullptr;
};

WEFT_HIDDEN extern TraceTiming traceTiming;

inline std::uint64_t readTicks() { return platform::readTicks(traceTiming.cycleCounter); }
inline format::ClockSample sampleClock() { return platform::sampleClock(traceTiming.cycleCounter); }

// Uses the time since `start`, which setting up a trace has made long enough.
void measureTickRate(const format::ClockSample &start);

inline std::uint64_t ticksFor(std::uint64_t nanoseconds) {
  return static_cast<std::uint64_t>(static_cast<double>(nanoseconds) * traceTiming.ticksPerNs);
}
// A number of about `mean` that follows from a reading. A fixed period could keep step with a loop,
// and always land on the same call.
inline std::int32_t irregular(std::uint32_t mean, std::uint64_t ticks) {
  return static_cast<std::int32_t>(mean / 2 + (ticks * 0x9e3779b97f4a7c15 >> 40) % mean);
}

inline double nsFor(std::uint64_t ticks) {
  return static_cast<double>(ticks) / traceTiming.ticksPerNs;
}

} // namespace weft
