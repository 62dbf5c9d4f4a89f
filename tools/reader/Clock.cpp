#include "tools/reader/Clock.h"

namespace weft::reader {
namespace {

using format::ClockSample;

// A sample is only good to some tens of nanoseconds, so close ones would give a poor rate.
constexpr std::uint64_t MinSpacingNs = 1'000'000'000;

std::vector<ClockSample> spacedOut(ClockSample start, std::vector<ClockSample> samples) {
  std::ranges::sort(samples, {}, &ClockSample::ticks);
  std::vector<ClockSample> kept{start};
  for (const ClockSample &sample : samples) {
    if (sample.ticks <= kept.back().ticks || sample.monotonicNs <= kept.back().monotonicNs)
      continue;
    if (kept.size() > 1 && kept.back().monotonicNs - kept.end()[-2].monotonicNs < MinSpacingNs)
      kept.pop_back();
    kept.push_back(sample);
  }
  if (kept.size() > 2 && kept.back().monotonicNs - kept.end()[-2].monotonicNs < MinSpacingNs)
    kept.erase(kept.end() - 2);
  return kept;
}

} // namespace

Clock::Clock(ClockSample start, std::uint64_t startNs, std::vector<ClockSample> samples) {
  const std::vector<ClockSample> kept = spacedOut(start, std::move(samples));
  calibrated_ = kept.size() > 1;
  lines_ = {{.lastTick = start.ticks, .firstNs = startNs, .nsPerTick = 0}};
  if (!calibrated_)
    lines_.push_back({.firstTick = start.ticks, .firstNs = startNs});
  for (std::size_t index = 1; index < kept.size(); ++index) {
    const ClockSample &from = kept[index - 1], &to = kept[index];
    const __uint128_t rate = (static_cast<__uint128_t>(to.monotonicNs - from.monotonicNs) << 32) /
                             (to.ticks - from.ticks);
    lines_.push_back({from.ticks, to.ticks, lines_.back().ns(from.ticks),
                      rate < MaxNs ? static_cast<std::uint64_t>(rate) : MaxNs});
  }
  lines_.back().lastTick = UINT64_MAX;
}

} // namespace weft::reader
