#include "runtime/record/Timing.h"

#include <algorithm>

namespace weft {

constinit TraceTiming traceTiming;

std::uint64_t ticksFor(std::uint64_t nanoseconds, const format::ClockSample &start) {
  const format::ClockSample now = sampleClock();
  const auto elapsedNs = std::max<std::uint64_t>(now.monotonicNs - start.monotonicNs, 1);
  const double rate = static_cast<double>(now.ticks - start.ticks) / static_cast<double>(elapsedNs);
  return static_cast<std::uint64_t>(static_cast<double>(nanoseconds) * rate);
}

} // namespace weft
