// A ring's thread does this itself for every buffer, so it must cost far less than recording did.
// On one stack, the calls that stay open are the entries that lie above every later
// event. Walking backwards finds those with one comparison for each event, which seldom holds.
#include "runtime/record/OpenCalls.h"

#include "common/format/FollowEvents.h"

namespace weft {

using namespace format;

namespace {

constexpr std::uint64_t BelowPosition = (std::uint64_t{1} << PositionShift) - 1;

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
  if (log.changedStacks || stack.calls().empty() || stack.isSwitchedAway() ||
      !findPeaks(events, log.peaks))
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

void askWriterForHistory(ThreadLog &log, WriterLink &link) {
  log.history = {};
  WriterLink::Request request(link);
  if (request.make(writer::Command::ListOpenCalls, log.identity.number) != 0)
    return;
  const auto answer = request.answer();
  follow(log.history.stack,
         {reinterpret_cast<const RawEvent *>(answer.data()), answer.size() / sizeof(RawEvent)}, 0);
  log.historySequence = log.nextSequence;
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

Array<RawEvent> openCallsOf(ThreadLog &log, Recording &trace) {
  if (!trace.isRing() && log.nextSequence > 1 && log.historySequence != log.nextSequence)
    askWriterForHistory(log, trace.link);
  ShadowStack stack;
  copyOpenCalls(log.history.stack, stack);
  follow(stack, log.current ? log.currentEvents() : log.inherited.span(), log.history.lastTick);
  Array<RawEvent> calls;
  if (calls.reserveMore(stack.calls().size() + 1))
    calls.resize(restate(stack, calls.data()) - calls.data());
  return calls;
}

} // namespace weft
