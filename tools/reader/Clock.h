// Turns one process's ticks into nanoseconds on the trace's time line.
#pragma once

#include "common/format/Format.h"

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

  // Follows a line for a stretch that is short enough for plain 64-bit sums, and agrees with it.
  class Stopwatch {
  public:
    Stopwatch(const Line &line, std::uint64_t tick, std::uint64_t lastTick)
        : startNs_(line.ns(tick)), nsPerTick_(line.nsPerTick),
          elapsed_(static_cast<std::uint32_t>((tick - line.firstTick) * nsPerTick_)),
          ticksLeft_(startNs_ > MaxNs / 2 ? 0
                                          : std::min({lastTick - tick, line.lastTick - tick,
                                                      MaxNs >> std::bit_width(nsPerTick_)})),
          endTick_(tick + ticksLeft_) {}

    // False, with nothing changed, if that would leave the stretch.
    bool advance(std::uint64_t ticks) {
      if (ticks > ticksLeft_)
        return false;
      ticksLeft_ -= ticks;
      elapsed_ += ticks * nsPerTick_;
      return true;
    }
    std::uint64_t ns() const { return startNs_ + (elapsed_ >> 32); }
    std::uint64_t tick() const { return endTick_ - ticksLeft_; }

  private:
    std::uint64_t startNs_, nsPerTick_, elapsed_, ticksLeft_, endTick_;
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
