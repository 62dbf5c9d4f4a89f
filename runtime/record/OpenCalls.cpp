// A ring's thread does this itself for every buffer, so it must cost far less than recording did.
// On one stack, the calls that stay open are the entries that lie above every later
// event. Walking backwards finds those with one comparison for each event, which seldom holds.
#include "runtime/record/OpenCalls.h"

namespace weft {

using namespace format;

namespace {

constexpr std::uint64_t BelowPosition = (std::uint64_t{1} << PositionShift) - 1;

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

// The clock reading at an event, or else the one before it.
std::uint64_t tickAt(std::span<const RawEvent> events, const RawEvent *event, std::uint64_t start) {
  for (++event; event-- != events.data();)
    if (event->ticks && event->kind() != RawKind::Payload)
      return event->ticks;
  return start;
}

// Collects, last first, the events that lie above all later ones. False if that is not enough,
// because there is a hole or another stack.
bool findPeaks(std::span<const RawEvent> events, Array<const RawEvent *> &peaks) {
  std::uint64_t ceiling = 0;
  // Less one, so that a hole looks like the highest event of all.
  const auto rises = [&](const RawEvent &event) { return event.what - 1 >= ceiling; };
  for (auto next = events.rbegin();
       (next = std::find_if(next, events.rend(), rises)) != events.rend(); ++next) {
    if (next->kind() == RawKind::Payload || next->kind() == RawKind::Note)
      continue;
    if (next->kind() == RawKind::Empty ||
        (!peaks.empty() && height(next->position(), peaks.back()->position()) > CalleeReach))
      return false;
    peaks.push(&*next);
    ceiling = next->what | BelowPosition;
  }
  return !peaks.empty() && !peaks.failed();
}

bool followPeaks(ThreadLog &log, std::span<const RawEvent> events) {
  ShadowStack &stack = log.history.stack;
  events = withoutKnownCalls(events, stack);
  log.peaks.clear();
  if (log.changedStacks || stack.calls().empty() || !findPeaks(events, log.peaks))
    return false;
  const Position highest = log.peaks.back()->position();
  if (distanceTo(stack.innermostSegment(), highest) >= CalleeReach)
    return false;
  stack.apply({withKind(highest << PositionShift, RawKind::Land), 0}, 0);
  for (; !log.peaks.empty(); log.peaks.pop())
    if (const RawEvent *const peak = log.peaks.back(); peak->kind() == RawKind::Enter)
      stack.apply(*peak, tickAt(events, peak, log.history.lastTick));
  return true;
}

} // namespace

void followCurrentBuffer(ThreadLog &log) {
  const std::span<const RawEvent> events = log.current->events;
  if (!followPeaks(log, events)) {
    follow(log.history.stack, events, log.history.lastTick);
    log.leftHoles |= std::ranges::any_of(events, [](const RawEvent &slot) { return !slot.what; });
  }
  log.history.lastTick = tickAt(events, &events.back(), log.history.lastTick);
  log.changedStacks = false;
}

Array<OpenCall> openCallsOf(ThreadLog &log, bool isRing) {
  const Lock lock(log.historyMutex);
  ShadowStack stack;
  for (const OpenCall &call : log.history.stack.calls())
    stack.restoreOpen(call);
  if (!isRing)
    for (const RawBuffer *buffer : log.full)
      follow(stack, buffer->events, log.history.lastTick);
  follow(stack, log.currentEvents(), log.history.lastTick);
  Array<OpenCall> calls;
  calls.append(log.inherited.empty() ? stack.calls() : log.inherited.span());
  return calls;
}

} // namespace weft
