#include "runtime/record/AdaptiveClock.h"

#include <ranges>

namespace weft {

namespace {

constexpr std::uint64_t SamplePeriod = 128;
// Samples come in runs of about this many calls, which times the steps between calls too.
constexpr std::uint64_t RunLength = 4;
constexpr int MaxBrevity = 8;
constexpr int LongCallPenalty = 4;
constexpr std::size_t CountedSlots = 128;

std::uint64_t takeReading(ThreadLog &log) {
  log.runPage->askForTicks();
  return log.lastReading = readTicks();
}

std::int32_t callsUntilNextSample(std::uint64_t ticks) {
  const std::int32_t gap = irregular(SamplePeriod * RunLength, ticks);
  return gap % RunLength ? 1 : gap + static_cast<std::int32_t>(ticks % RunLength);
}

// How many calls of its own function a call that is ending has made. Nothing if it has made some,
// and is too large to count them.
std::optional<std::uint64_t> recursiveCalls(const ThreadLog &log, const Frame &frame) {
  const std::span<const RawSlot> events = log.currentEvents();
  const std::uint64_t entry = withKind(frame.identity, RawKind::Enter);
  constexpr unsigned WithoutPosition = 64 - format::PositionShift;
  std::uint64_t calls = 0;
  for (const RawSlot slot :
       events.last(std::min(events.size(), CountedSlots)) | std::views::reverse) {
    if (slot.word == entry)
      return calls;
    calls += (slot.word ^ withKind(frame.identity, RawKind::Return)) << WithoutPosition == 0;
  }
  return calls == 0 ? std::optional(calls) : std::nullopt;
}

// A recursive function's length is shared among its calls, or each level would pay to time the
// same stretch again.
void learn(const ThreadLog &log, const Frame &frame, std::uint64_t length) {
  if (length >= traceTiming.brief) {
    const std::optional<std::uint64_t> calls = recursiveCalls(log, frame);
    if (!calls)
      return;
    length /= 1 + *calls;
  }
  SiteState &state = stateOf(*frame.site);
  const int old = state.brevity.load(std::memory_order_relaxed);
  const int brevity =
      std::clamp(length < traceTiming.brief ? old + 1 : old - LongCallPenalty, 0, MaxBrevity);
  // Other threads read this cache line at every call.
  if (brevity != old)
    state.brevity.store(static_cast<std::uint8_t>(brevity), std::memory_order_relaxed);
}

} // namespace

std::uint64_t adaptiveEntryTicks(ThreadLog &log, Frame &frame) {
  const bool isSample = --log.callsUntilSample <= 0;
  if (!isSample && !hasTickedSince(log, log.lastReading) && isBrief(stateOf(*frame.site))) {
    frame.timing = Timing::Skipped;
    frame.startTicks = log.lastReading;
    return 0;
  }
  frame.timing = isSample ? Timing::Sampled : Timing::Read;
  frame.startTicks = takeReading(log);
  if (isSample)
    log.callsUntilSample = callsUntilNextSample(frame.startTicks);
  return frame.startTicks;
}

std::uint64_t adaptiveExitTicks(ThreadLog &log, const Frame &frame) {
  if (frame.timing == Timing::Skipped && !hasTickedSince(log, frame.startTicks))
    return 0;
  const std::uint64_t now = takeReading(log);
  if (frame.timing == Timing::Sampled)
    learn(log, frame, now - frame.startTicks);
  return now;
}

} // namespace weft
