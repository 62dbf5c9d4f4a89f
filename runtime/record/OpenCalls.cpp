// A ring's thread does this itself for every buffer, so it must cost far less than recording did.
// On one stack, the calls that stay open are the entries that lie above every later
// event. Walking backwards finds those with one comparison for each event, which seldom holds.
#include "runtime/record/OpenCalls.h"

#include "common/format/FollowEvents.h"
#include "common/format/Holes.h"

namespace weft {

using namespace format;

namespace {

constexpr std::uint64_t BelowPosition = (std::uint64_t{1} << PositionShift) - 1;
constexpr std::ptrdiff_t BlockSlots = 32;

Position positionOf(RawSlot slot) { return RawEvent{slot.word}.position(); }

// The clock reading at a slot's event, or else the one before it.
std::uint64_t tickAt(std::span<const RawSlot> events, const RawSlot *slot, std::uint64_t start) {
  for (slot += slot == &events.back() ? 1 : 2; slot-- != events.data();)
    if (slot->kind() == RawKind::Time)
      return slot->ticks();
  return start;
}

// Returns `end`, less the blocks before it that have no hole and nothing above `ceiling`. It looks at
// only 32 bits of each position, so that the compiler can do several at once.
const RawSlot *skipLowEvents(const RawSlot *begin, const RawSlot *end, std::uint64_t ceiling) {
  const auto lowBits = [](std::uint64_t word) {
    return static_cast<std::uint32_t>(word >> PositionShift);
  };
  for (; end - begin >= BlockSlots; end -= BlockSlots) {
    std::uint32_t rises = 0;
    for (const RawSlot slot : std::span(end - BlockSlots, end))
      rises |= lowBits(slot.word) - 1 >= lowBits(ceiling) ? UINT32_MAX : 0;
    if (rises)
      break;
  }
  return end;
}

// Collects, last first, the events that lie above all later ones. False if that is not enough,
// because there is a hole or another stack.
bool findPeaks(std::span<const RawSlot> events, Array<const RawSlot *> &peaks) {
  std::uint64_t ceiling = 0;
  const RawSlot *const begin = events.data();
  for (const RawSlot *next = begin + events.size(); next != begin;) {
    if ((next - begin) % BlockSlots == 0 && (next = skipLowEvents(begin, next, ceiling)) == begin)
      break;
    // Less one, so that a hole looks like the highest event of all.
    if ((--next)->word - 1 < ceiling)
      continue;
    if (next->belongsToEvent() || next->kind() == RawKind::Note)
      continue;
    if (next->kind() == RawKind::Empty ||
        (!peaks.empty() && height(positionOf(*next), positionOf(*peaks.back())) > CalleeReach))
      return false;
    peaks.push(next);
    ceiling = next->word | BelowPosition;
  }
  return !peaks.empty() && !peaks.failed();
}

bool followPeaks(ThreadLog &log, std::span<const RawSlot> events) {
  ShadowStack &stack = log.history.stack;
  events = withoutKnownCalls(events, stack);
  log.peaks.clear();
  if (log.changedStacks || stack.calls().empty() || stack.isSwitchedAway() ||
      !findPeaks(events, log.peaks))
    return false;
  const Position highest = positionOf(*log.peaks.back());
  if (distanceTo(stack.innermostSegment(), highest) >= CalleeReach)
    return false;
  stack.apply({withKind(highest << PositionShift, RawKind::Land), 0}, 0);
  std::uint64_t tick = log.history.lastTick;
  for (; !log.peaks.empty(); log.peaks.pop())
    if (const RawSlot *const peak = log.peaks.back(); peak->kind() == RawKind::Enter) {
      tick = tickAt(events, peak, tick);
      events = events.subspan(peak - events.data());
      stack.apply({peak->word}, tick);
    }
  return true;
}

void askWriterForHistory(ThreadLog &log, WriterLink &link) {
  log.history = {};
  WriterLink::Request request(link);
  if (request.make(writer::Command::ListOpenCalls, log.identity.number) != 0)
    return;
  const auto answer = request.answer();
  follow(log.history.stack,
         {reinterpret_cast<const RawSlot *>(answer.data()), answer.size() / sizeof(RawSlot)}, 0);
  log.historySequence = log.nextSequence;
}

} // namespace

void followCurrentBuffer(ThreadLog &log) {
  const std::span<const RawSlot> events = log.current->slots;
  if (!followPeaks(log, events)) {
    follow(log.history.stack, events, log.history.lastTick);
    log.leftHoles |= hasHole(*log.current);
  }
  log.history.lastTick = tickAt(events, &events.back(), log.history.lastTick);
  log.changedStacks = false;
}

Array<RawSlot> openCallsOf(ThreadLog &log, Recording &trace) {
  if (!trace.isRing() && log.nextSequence > 1 && log.historySequence != log.nextSequence)
    askWriterForHistory(log, trace.link);
  ShadowStack stack;
  copyOpenCalls(log.history.stack, stack);
  follow(stack, log.current ? log.currentEvents() : log.inherited.span(), log.history.lastTick);
  Array<RawSlot> calls;
  if (calls.reserveMore(2 * stack.calls().size() + 1))
    calls.resize(restate(stack, calls.data()) - calls.data());
  return calls;
}

} // namespace weft
