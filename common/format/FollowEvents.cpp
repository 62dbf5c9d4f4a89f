#include "common/format/FollowEvents.h"

namespace weft::format {

void follow(ShadowStack &stack, std::span<const RawEvent> events, std::uint64_t tick) {
  events = withoutKnownCalls(events, stack);
  for (auto next = events.begin(); next != events.end();) {
    for (PlainSteps steps(stack, 0); next != events.end(); ++next) {
      if (next->kind() == RawKind::Payload)
        continue;
      tick = std::max(tick, next->ticks);
      if (!(next->kind() == RawKind::Enter && steps.enter(*next, tick)) &&
          !(next->kind() == RawKind::Return && steps.leave(*next)))
        break;
    }
    if (next != events.end())
      stack.apply(*next++, tick);
  }
}

void copyOpenCalls(const ShadowStack &stack, ShadowStack &copy) {
  for (const OpenCall &call : stack.calls())
    copy.restoreOpen(call);
  if (const std::optional<RawEvent> away = stack.restatedSwitch())
    copy.apply(*away, 0);
}

RawEvent *restate(const ShadowStack &stack, RawEvent *out) {
  for (const OpenCall &call : stack.calls().last(std::min(stack.calls().size(), MaxRestatedCalls)))
    *out++ = call.asInherited();
  if (const std::optional<RawEvent> away = stack.restatedSwitch())
    *out++ = *away;
  return out;
}

} // namespace weft::format
