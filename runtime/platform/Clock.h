// The clocks.
#pragma once

#include "common/format/Format.h"
#include "runtime/platform/Cpu.h"

#include <ctime>

namespace weft::platform {

std::uint64_t monotonicNs();
std::uint64_t unixNs();
// How long the calling thread has run. It is a system call.
std::uint64_t threadCpuNs();

// Whether the cycle counter runs at one rate and agrees between cores.
bool hasSteadyCycleCounter();

// The clock that stamps events: the cycle counter, or else monotonicNs().
inline std::uint64_t readTicks(bool usesCycleCounter) {
  return usesCycleCounter ? readCycleCounter() : monotonicNs();
}
format::ClockSample sampleClock(bool usesCycleCounter);

// At most 68 years, which a 32-bit CPU can count.
timespec asTimespec(std::uint64_t durationNs);
void sleepNs(std::uint64_t duration);

} // namespace weft::platform
