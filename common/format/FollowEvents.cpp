#include "common/format/FollowEvents.h"

namespace weft::format {

void follow(ShadowStack &stack, std::span<const RawSlot> events, std::uint64_t tick) {
  events = withoutKnownCalls(events, stack);
  const RawSlot *next = events.data(), *const end = next + events.size();
  while (next != end) {
    std::optional<RawEvent> unusual;
    for (PlainSteps steps(stack, 0); next != end && !unusual;) {
      const RawEvent event = takeEvent(next, end);
      tick = std::max(tick, event.ticks);
      if (!(event.kind() == RawKind::Enter && steps.enter(event, tick)) &&
          !(event.kind() == RawKind::Return && steps.leave(event)) &&
          event.kind() != RawKind::Payload)
        unusual = event;
    }
    if (unusual)
      stack.apply(*unusual, tick);
  }
}

void copyOpenCalls(const ShadowStack &stack, ShadowStack &copy) {
  for (const OpenCall &call : stack.calls())
    copy.restoreOpen(call);
  if (const std::optional<RawEvent> away = stack.restatedSwitch())
    copy.apply(*away, 0);
}

RawSlot *restate(const ShadowStack &stack, RawSlot *out) {
  for (const OpenCall &call : stack.calls().last(std::min(stack.calls().size(), MaxRestatedCalls)))
    out = putEvent(call.asInherited(), out);
  if (const std::optional<RawEvent> away = stack.restatedSwitch())
    out = putEvent(*away, out);
  return out;
}

} // namespace weft::format
