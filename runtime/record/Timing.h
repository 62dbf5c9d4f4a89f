// The clock that stamps events, and the lengths of time that the recorder compares calls with.
#pragma once

#include "common/format/Format.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Cpu.h"
#include "runtime/support/Linkage.h"

namespace weft {

// Set before anything is recorded. Lengths are in ticks.
struct alignas(platform::CacheLineBytes) TraceTiming {
  bool cycleCounter = false;
  bool adaptive = false;
  std::uint64_t brief = 0;
  std::uint64_t min = 0;
  std::uint64_t slow = ~std::uint64_t{0};
  format::HookCost hookCost{};
};

WEFT_HIDDEN extern TraceTiming traceTiming;

inline std::uint64_t readTicks() { return platform::readTicks(traceTiming.cycleCounter); }
inline format::ClockSample sampleClock() { return platform::sampleClock(traceTiming.cycleCounter); }

// Uses the time since `start`, which setting up a trace has made long enough.
std::uint64_t ticksFor(std::uint64_t nanoseconds, const format::ClockSample &start);

} // namespace weft
