#include "runtime/record/UnderEvents.h"

#include "runtime/core/Arming.h"
#include "runtime/record/NoteEvents.h"
#include "runtime/record/Refill.h"
#include "runtime/record/Shortcuts.h"

namespace weft {
namespace {

// Fewer functions take some microseconds, which is not worth a line in every small trace.
constexpr std::size_t LeastNotedFunctions = 500;

WEFT_THREAD_LOCAL std::uint64_t delayedCall, delayNs;
WEFT_THREAD_LOCAL const Slot *delayingSlot;

void note(const Slot &slot, NoteKind kind, const char *text) {
  if (slot.members.size() >= LeastNotedFunctions)
    traceNote({.kind = kind, .name = text}, nullptr);
}

void armed(const Slot &slot, std::uint64_t call, std::uint64_t ns) {
  delayingSlot = &slot;
  const Site *const site = findSite(RawEvent{call}.function());
  if (!site || !hasSlot(*site, &slot))
    return markArming();
  delayNs = ns;
  delayedCall = call;
}

void disarming(const Slot &slot, bool isDone) {
  note(slot, isDone ? NoteKind::SpanEnd : NoteKind::SpanBegin, "weft: disarming for under=");
}

void passedOver(std::uint64_t call, std::uint32_t calls) {
  if (!dropping::isOn())
    return;
  if (ThreadLog *const log = ownLog())
    holdReview(*log, {RawEvent{call}.function(), calls, dropping::passedCallNs()});
}

} // namespace

constinit const UnderCosts tracedUnderCosts{
    .armed = armed, .disarming = disarming, .passedOver = passedOver};

std::uint64_t takeArmingDelay(const Frame &frame) {
  return delayedCall == frame.identity && std::exchange(delayedCall, 0) ? delayNs : 0;
}

void markArming() { note(*delayingSlot, NoteKind::Mark, "weft: waited for under= to arm"); }

} // namespace weft
