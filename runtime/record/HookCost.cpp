#include "runtime/record/HookCost.h"

#include "runtime/record/Shortcuts.h"
#include "runtime/support/Allocator.h"

namespace weft {
namespace {

constexpr int Repeats = 64, Rounds = 4;

// The fastest round is one that nothing interrupted.
template <class Round> float nsForEach(Round round) {
  std::uint64_t least = UINT64_MAX;
  for (int count = 0; count < Rounds; ++count) {
    const std::uint64_t start = platform::monotonicNs(), again = platform::monotonicNs();
    round();
    const std::uint64_t took = platform::monotonicNs() - again;
    least = std::min(least, took - std::min(took, again - start));
  }
  return static_cast<float>(least) / Repeats;
}

// A function that is proved brief, and a log whose clock never ticks.
struct Rehearsal {
  Site site{};
  SiteState state{};
  ThreadLog log;
  std::atomic<std::uint64_t> tick = 0;
  RawSlot events[2 * Repeats];
};

[[gnu::noinline]] void enter(Frame &frame, const Site &site) {
  if (thisThread.isIntact())
    tryEnter(frame, site, identify(frame, site, &frame), tryAppendPlain);
}

[[gnu::noinline]] void leave(const Frame &frame) {
  if (thisThread.isIntact())
    tryLeave(frame, tryAppendPlain);
}

float measureCall() {
  auto *const rehearsal = create<Rehearsal>();
  if (!rehearsal)
    return 0;
  auto &[site, state, log, tick, events] = *rehearsal;
  site.state.offset = offsetof(Rehearsal, state);
  state.setRoute(Route::RecordAdaptive);
  state.brevity = ProvedBrief;
  log.coarseTick = &tick;
  log.callsUntilSample = INT32_MAX;
  thisThread.log = &log;
  const float ns = nsForEach([&] {
    rehearsal->log.cursor.store(Cursor::at(rehearsal->events, std::size(rehearsal->events)));
    for (int count = 0; count < Repeats; ++count) {
      Frame frame;
      enter(frame, rehearsal->site);
      leave(frame);
    }
  });
  thisThread.log = nullptr;
  destroy(rehearsal);
  return ns;
}

} // namespace

format::HookCost measureHookCost() {
  return {.callNs = measureCall(), .readingNs = nsForEach([] {
                                     for (int count = 0; count < Repeats; ++count)
                                       readTicks();
                                   })};
}

} // namespace weft
