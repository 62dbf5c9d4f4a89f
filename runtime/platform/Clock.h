// The clocks.
#pragma once

#include "common/format/Format.h"
#include "runtime/platform/Cpu.h"

namespace weft::platform {

std::uint64_t monotonicNs();
std::uint64_t unixNs();

// Whether the cycle counter runs at one rate and agrees between cores.
bool hasSteadyCycleCounter();

// The clock that stamps events: the cycle counter, or else monotonicNs().
inline std::uint64_t readTicks(bool usesCycleCounter) {
  return usesCycleCounter ? readCycleCounter() : monotonicNs();
}
format::ClockSample sampleClock(bool usesCycleCounter);

void sleepNs(std::uint64_t duration);

} // namespace weft::platform
