#include "runtime/record/Lookout.h"

#include "runtime/advice/Attach.h"
#include "runtime/advice/Under.h"
#include "runtime/core/Arming.h"
#include "runtime/record/Refill.h"
#include "runtime/record/Shortcuts.h"

namespace weft::lookout {
namespace {

// Few enough to notice soon that calls have become rare.
constexpr std::int32_t PassedAtOnce = 61;

constinit Slot *advice;
constinit std::uint32_t function;
WEFT_THREAD_LOCAL std::uint32_t unchargedCalls;

void look(weft_call *call, void * /*unused*/) {
  unchargedCalls += startPassingOver(PassedAtOnce) ? PassedAtOnce : 1;
  ThreadLog *const log = ownLog();
  if (log && (log->reviewDue == NoReview || readTicks() >= log->reviewDue))
    holdReview(*log, {RawEvent{frameOf(call).identity}.function(), std::exchange(unchargedCalls, 0),
                      dropping::passedCallNs()});
}

} // namespace

void attachAdvice() {
  Message ignored;
  Slot *const attached =
      attach({.pointcut = "none", .before = look, .flags = WEFT_ALLOW_UNMATCHED | WEFT_REENTRANT},
             {.shortcut = Route::IfInside}, ignored);
  const Lock lock(registryMutex());
  advice = attached;
}

void detachAdvice() {
  Slot *attached = nullptr;
  {
    const Lock lock(registryMutex());
    moveTo(0);
    attached = std::exchange(advice, nullptr);
  }
  if (attached)
    detach(*attached);
}

std::uint32_t current() { return function; }

void moveTo(std::uint32_t next) {
  if (!advice || next == function)
    return;
  if (const Site *const site = loadedSite(std::exchange(function, next)))
    disarm(*advice, {&site, 1});
  Message ignored;
  if (const Site *const site = loadedSite(next))
    arm(*advice, {&site, 1}, ignored);
}

} // namespace weft::lookout
