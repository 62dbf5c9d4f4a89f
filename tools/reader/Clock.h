// Turns one process's ticks into nanoseconds on the trace's time line.
#pragma once

#include "common/trace/Format.h"

#include <algorithm>
#include <vector>

namespace weft::reader {

// No time is later, so sums of a few cannot overflow.
constexpr std::uint64_t MaxNs = std::uint64_t{1} << 62;

// Straight lines between samples. More ticks never give less time.
class Clock {
public:
  struct Line {
    std::uint64_t firstTick = 0;
    std::uint64_t lastTick = UINT64_MAX;
    std::uint64_t firstNs = 0;
    std::uint64_t nsPerTick = std::uint64_t{1} << 32; // with 32 bits of fraction

    std::uint64_t ns(std::uint64_t tick) const {
      const __uint128_t ns =
          firstNs + (static_cast<__uint128_t>(tick - firstTick) * nsPerTick >> 32);
      return ns < MaxNs ? static_cast<std::uint64_t>(ns) : MaxNs;
    }
  };

  Clock() = default;
  // `start` is at `startNs` on the time line, and so is every tick before it.
  Clock(format::ClockSample start, std::uint64_t startNs, std::vector<format::ClockSample> samples);

  // Without a second sample, a tick is taken to be a nanosecond.
  bool isCalibrated() const { return calibrated_; }

  const Line &lineAt(std::uint64_t tick) const {
    return *std::ranges::lower_bound(lines_, tick, {}, &Line::lastTick);
  }
  std::uint64_t ns(std::uint64_t tick) const { return lineAt(tick).ns(tick); }

private:
  std::vector<Line> lines_{Line{}};
  bool calibrated_ = false;
};

} // namespace weft::reader
