// Runs advice for an event that is not a call, under the rules that hold for calls.
#pragma once

#include "runtime/advice/Attach.h"
#include "runtime/advice/Nesting.h"
#include "runtime/platform/Sanitizers.h"

#include <cerrno>
#include <weft/note.hpp>

namespace weft {

// Calls deliver() if the slot is attached for this thread, while weft_detach would wait for it.
// `place` is the event's stack position, as Frame::identity has it.
template <class Deliver>
void runAsAdvice(Slot &slot, ThreadMarks &thread, std::uint64_t place, Deliver deliver) {
  Mark &mark = thread.marks[slot.index];
  const std::uint64_t outer = mark.running;
  mark.set(&Mark::running, outer ? outer : place);
  if (slot.since.load(std::memory_order_acquire) != Detached) {
    platform::noteAcquire(&slot);
    const int savedErrno = errno;
    if (slot.thread == 0 || slot.thread == thread.serial)
      deliver();
    errno = savedErrno;
    platform::noteRelease(&slot.members);
  }
  mark.set(&Mark::running, outer);
}

// Calls deliver(slot) for each attached slot for which wants(slot) is true, and whose `under` and
// thread allow it.
template <class Wants, class Deliver>
void forEachListener(std::uint64_t place, Wants wants, Deliver deliver) {
  ThreadMarks *const thread = ownMarks();
  if (!thread)
    return;
  for (Slot *slot : slotsEverUsed())
    if (slot->since.load(std::memory_order_relaxed) != Detached &&
        (!thread->marks[slot->index].running || slot->isReentrant()))
      runAsAdvice(*slot, *thread, place, [&] {
        if (wants(*slot) && nestingAllows(*slot, *thread, place))
          deliver(*slot);
      });
}

// The public position of a Frame::identity, or of the `what` of a RawEvent.
inline std::uint64_t publicPosition(std::uint64_t event) {
  return format::RawEvent{event}.position() << format::PositionShift;
}

// Every weft_stack_change is one of these.
struct StackEvent : weft_stack_change {
  std::uint64_t event; // the `what` of a RawEvent
};

inline void announceStackChange(Slot &slot, ThreadMarks &thread, std::uint64_t event) {
  using format::RawKind;
  static_assert(int{WEFT_LANDED} == static_cast<int>(RawKind::Land) &&
                int{WEFT_SWITCHING_AWAY} == static_cast<int>(RawKind::SwitchAway) &&
                int{WEFT_SWITCHED_BACK} == static_cast<int>(RawKind::SwitchBack));
  // It is read again below, since the slot may be reused until its mark is set.
  if (!slot.spec.stack_changed)
    return;
  const StackEvent change{
      {static_cast<weft_stack_step>(format::RawEvent{event}.kind()), publicPosition(event)}, event};
  runAsAdvice(slot, thread, change.position, [&] {
    if (slot.spec.stack_changed)
      slot.spec.stack_changed(&change, slot.spec.data);
  });
}

inline NoteFields fieldsOf(const weft_note &note) {
  static_assert(int{WEFT_MARK} == static_cast<int>(NoteKind::Mark) &&
                int{WEFT_SPAN_END} == static_cast<int>(NoteKind::SpanEnd));
  return {.kind = static_cast<NoteKind>(note.kind), .name = note.name, .value = note.value};
}

} // namespace weft
