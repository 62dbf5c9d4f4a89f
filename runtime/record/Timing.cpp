#include "runtime/record/Timing.h"

#include <algorithm>

namespace weft {

constinit TraceTiming traceTiming;

format::ClockSample sampleClock() {
  if (!traceTiming.cycleCounter) {
    const std::uint64_t now = platform::monotonicNs();
    return {now, now};
  }
  // An interrupt between the readings would spoil the pair, so the tightest of a few is taken.
  format::ClockSample best{};
  std::uint64_t tightest = ~std::uint64_t{0};
  for (int attempt = 0; attempt < 4; ++attempt) {
    const std::uint64_t before = readTicks();
    const std::uint64_t now = platform::monotonicNs();
    const std::uint64_t width = readTicks() - before;
    if (width < tightest) {
      tightest = width;
      best = {before + width / 2, now};
    }
  }
  return best;
}

std::uint64_t ticksFor(std::uint64_t nanoseconds, const format::ClockSample &start) {
  const format::ClockSample now = sampleClock();
  const auto elapsedNs = std::max<std::uint64_t>(now.monotonicNs - start.monotonicNs, 1);
  const double rate = static_cast<double>(now.ticks - start.ticks) / static_cast<double>(elapsedNs);
  return static_cast<std::uint64_t>(static_cast<double>(nanoseconds) * rate);
}

} // namespace weft
