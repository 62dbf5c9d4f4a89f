#include "runtime/record/AdaptiveClock.h"

#include "runtime/support/RuntimeScope.h"

namespace weft {

constinit CoarseTick coarseTick;

namespace {

constexpr std::uint64_t SamplePeriod = 128;
// Samples come in runs of about this many calls, which times the steps between calls too.
constexpr std::uint64_t RunLength = 4;
constexpr int MaxBrevity = 8;
constexpr int LongCallPenalty = 4;
constexpr int IdleTicksBeforeSleep = 20;

enum Demand : std::uint32_t { Unseen, Seen, Asleep };
// Whether any thread has seen the latest tick. An idle program should not be woken all the time.
constinit std::atomic<std::uint32_t> demand;

void tick(void * /*unused*/) {
  for (int idle = 0;; platform::sleepNs(CoarseTickNs)) {
    idle = demand.exchange(Unseen) == Seen ? 0 : idle + 1;
    if (idle > IdleTicksBeforeSleep) {
      // Every event sees this time as new, and wakes us.
      demand = Asleep;
      coarseTick.value = ~std::uint64_t{0};
      while (demand == Asleep)
        platform::waitWhile(demand, Asleep);
    }
    coarseTick.value = readTicks();
  }
}

std::uint64_t takeReading(ThreadLog &log) {
  if (demand != Seen && demand.exchange(Seen) == Asleep)
    platform::wakeOne(demand);
  return log.lastReading = readTicks();
}

// A fixed period could keep step with a loop, and always land on the same call.
std::int32_t callsUntilNextSample(std::uint64_t ticks) {
  const std::uint64_t chance = ticks * 0x9e3779b97f4a7c15 >> 32;
  constexpr std::uint64_t Gap = SamplePeriod * RunLength;
  return static_cast<std::int32_t>(chance % RunLength ? 1 : Gap / 2 + chance / RunLength % Gap);
}

void learn(SiteState &state, std::uint64_t length) {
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
    learn(stateOf(*frame.site), now - frame.startTicks);
  return now;
}

bool startTicker(Message &error) { return startHiddenService("weft-ticker", tick, nullptr, error); }

} // namespace weft
