#include "runtime/record/Timing.h"

#include <algorithm>

namespace weft {

constinit TraceTiming traceTiming;

void measureTickRate(const format::ClockSample &start) {
  const format::ClockSample now = sampleClock();
  const auto elapsedNs = std::max<std::uint64_t>(now.monotonicNs - start.monotonicNs, 1);
  traceTiming.ticksPerNs =
      static_cast<double>(now.ticks - start.ticks) / static_cast<double>(elapsedNs);
}

} // namespace weft
