#include "runtime/record/HookCost.h"

#include "runtime/record/Shortcuts.h"
#include "runtime/support/Allocator.h"

namespace weft {
namespace {

constexpr int Repeats = 64, Rounds = 4;

// A function that is proved brief, and a log whose clock never ticks.
struct Rehearsal {
  Site site{};
  SiteState state{};
  ThreadLog log;
  std::atomic<std::uint64_t> tick = 0;
  RawSlot events[2 * Repeats];
};

[[gnu::noinline]] void enter(Frame &frame, const Site &site, bool isTimed) {
  if (isTimed)
    readTicks();
  if (thisThread.isIntact())
    tryEnter(frame, site, identify(frame, site, &frame), tryAppendPlain);
}

[[gnu::noinline]] void leave(const Frame &frame, bool isTimed) {
  if (isTimed)
    readTicks();
  if (thisThread.isIntact())
    tryLeave(frame, tryAppendPlain);
}

// The fastest round is one that nothing interrupted.
float callNs(Rehearsal &rehearsal, bool isTimed) {
  std::uint64_t least = UINT64_MAX;
  for (int round = 0; round < Rounds; ++round) {
    rehearsal.log.cursor.store(Cursor::at(rehearsal.events, std::size(rehearsal.events)));
    const std::uint64_t start = platform::monotonicNs(), again = platform::monotonicNs();
    for (int count = 0; count < Repeats; ++count) {
      Frame frame;
      enter(frame, rehearsal.site, isTimed);
      leave(frame, isTimed);
    }
    const std::uint64_t took = platform::monotonicNs() - again;
    least = std::min(least, took - std::min(took, again - start));
  }
  return static_cast<float>(least) / Repeats;
}

} // namespace

format::HookCost measureHookCost() {
  auto *const rehearsal = create<Rehearsal>();
  if (!rehearsal)
    return {};
  auto &[site, state, log, tick, events] = *rehearsal;
  site.state.offset = offsetof(Rehearsal, state);
  state.setRoute(Route::RecordAdaptive);
  state.brevity = ProvedBrief;
  log.coarseTick = &tick;
  log.callsUntilSample = INT32_MAX;
  thisThread.log = &log;
  // A CPU reads the clock and does the rest side by side, so the two are not measured apart.
  const float untimed = callNs(*rehearsal, false), timed = callNs(*rehearsal, true);
  thisThread.log = nullptr;
  destroy(rehearsal);
  return {.callNs = untimed, .readingNs = std::max(timed - untimed, 0.0F) / 2};
}

} // namespace weft
