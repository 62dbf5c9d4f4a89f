// An `instead` advice splits a call into levels: the advice after it in the plan, and the body, run
// inside its `proceed`. Each level starts with continueAdvice and ends with endAdvice, which the
// twin's clean-up pad calls if the level unwinds. So the runtime needs no clean-ups of its own.
#include "runtime/advice/Dispatch.h"

#include "runtime/advice/ThreadMarks.h"
#include "runtime/advice/Under.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/support/Report.h"

#include <bit>

namespace weft {
namespace {

bool isAttachedFor(const Slot &slot, const Frame &frame) {
  return slot.since.load(std::memory_order_acquire) <= frame.epoch;
}

[[gnu::noinline]] bool meetsConditions(Slot &slot, ThreadMarks &thread) {
  platform::noteAcquire(&slot);
  return (slot.thread == 0 || slot.thread == thread.serial) &&
         (!slot.under || isUnder(slot, thread.marks[slot.index]));
}

void run(weft_advice_fn *advice, const Slot &slot, Frame &frame, unsigned index) {
  frame.current = static_cast<std::uint8_t>(index);
  frame.inAdvice = true;
  advice(callOf(frame), slot.spec.data);
  frame.inAdvice = false;
}

void release(Slot &slot, Mark &mark) {
  if (platform::racesAreChecked()) [[unlikely]]
    platform::noteRelease(&slot.members);
  mark.set(&Mark::running, 0);
}

// Hands the call back to the `instead` advice that proceeded.
void endLevel(Frame &frame, ThreadMarks &thread) {
  const unsigned index = frame.first - 1;
  frame.proceeding &= ~(1U << index);
  frame.first = static_cast<std::uint8_t>(std::bit_width(frame.proceeding));
  frame.current = static_cast<std::uint8_t>(index);
  frame.inAdvice = true;
  Mark &mark = thread.marks[frame.plan->slots[index]->index];
  mark.set(&Mark::running, frame.identity);
  // Calls that an unseen jump left are still counted, until the outermost one ends.
  const bool isLast = mark.outermost == frame.identity && !thread.switchesStacks;
  mark.set(&Mark::proceeding, isLast || mark.proceeding == 0 ? 0 : mark.proceeding - 1);
}

[[noreturn, gnu::cold]] void misuse(const Frame &frame, const char *problem) {
  Message message;
  reportAndExit(message.add("advice on %s %s", frame.site->facts().name, problem));
}

} // namespace

bool beginAdvice(Frame &frame, const SiteState &state) {
  frame.epoch = adviceEpoch.load(std::memory_order_acquire);
  frame.plan = state.plan.load(std::memory_order_acquire);
  if (!frame.plan || !ownMarks()) [[unlikely]] {
    frame.route = Route::Nothing;
    return true;
  }
  frame.route = Route::Advice;
  frame.first = 0;
  frame.inAdvice = frame.skipping = false;
  frame.entered = frame.proceeding = frame.stateful = 0;
  return continueAdvice(frame);
}

bool continueAdvice(Frame &frame) {
  ThreadMarks &thread = *thisThread.marks;
  const Plan &plan = *frame.plan;
  for (unsigned index = frame.first; index < plan.size; ++index) {
    Slot &slot = *plan.slots[index];
    if (slot.extras.reentrant) {
      if (isAttachedFor(slot, frame) && (!slot.conditional || meetsConditions(slot, thread))) {
        slot.spec.before(callOf(frame), slot.spec.data);
        frame.entered |= 1U << index;
      }
      continue;
    }
    Mark &mark = thread.marks[slot.index];
    if (mark.running) [[unlikely]]
      continue;
    mark.set(&Mark::running, frame.identity);
    bool replaced = false;
    if (isAttachedFor(slot, frame) && (!slot.conditional || meetsConditions(slot, thread))) {
      replaced = slot.spec.instead != nullptr;
      if (weft_advice_fn *const advice = replaced ? slot.spec.instead : slot.spec.before)
        run(advice, slot, frame, index);
      frame.entered |= (slot.spec.after != nullptr) << index;
    }
    release(slot, mark);
    if (replaced || frame.skipping) [[unlikely]] {
      frame.skipping = false;
      return false;
    }
  }
  return true;
}

void endAdvice(Frame &frame, weft_ending ending) {
  // A fiber may have moved to a thread that has run no advice yet.
  ThreadMarks *const thread = ownMarks();
  if (!thread) [[unlikely]]
    return;
  if (frame.inAdvice) [[unlikely]] { // it threw
    Slot &slot = *frame.plan->slots[frame.current];
    release(slot, thread->marks[slot.index]);
    frame.inAdvice = frame.skipping = false;
  }
  frame.ending = ending;
  while (frame.entered >> frame.first) {
    const unsigned index = std::bit_width(frame.entered) - 1U;
    frame.entered &= ~(1U << index);
    Slot &slot = *frame.plan->slots[index];
    if (slot.extras.reentrant) {
      slot.spec.after(callOf(frame), slot.spec.data);
      continue;
    }
    Mark &mark = thread->marks[slot.index];
    mark.set(&Mark::running, frame.identity);
    if (isAttachedFor(slot, frame))
      run(slot.spec.after, slot, frame, index);
    release(slot, mark);
  }
  if (frame.first != 0)
    endLevel(frame, *thread);
}

} // namespace weft

using namespace weft;

void weft_proceed(weft_call *call) {
  Frame &frame = frameOf(call);
  const unsigned index = frame.current;
  const Slot &slot = *frame.plan->slots[index];
  if (!frame.inAdvice || !slot.spec.instead)
    misuse(frame, "called proceed, which only `instead` advice may do");
  Mark &mark = thisThread.marks->marks[slot.index];
  if (mark.proceeding == 0)
    mark.outermost = frame.identity;
  mark.set(&Mark::proceeding, mark.proceeding + 1);
  mark.set(&Mark::running, 0);
  frame.proceeding |= 1U << index;
  frame.first = static_cast<std::uint8_t>(index + 1);
  frame.inAdvice = false;
  frame.proceed(&frame);
}

void weft_skip(weft_call *call) {
  Frame &frame = frameOf(call);
  if (!(frame.plan->slots[frame.current]->spec.flags & WEFT_NEEDS_VALUES))
    misuse(frame, "skipped the call; attach it with WEFT_NEEDS_VALUES");
  frame.skipping = true;
}

uint64_t *weft_call_state(weft_call *call) {
  Frame &frame = frameOf(call);
  if (!(frame.plan->slots[frame.current]->spec.flags & WEFT_KEEPS_STATE))
    misuse(frame, "asked for its state; attach it with WEFT_KEEPS_STATE");
  const unsigned bit = 1U << frame.current;
  std::uint64_t &state = frame.state[std::popcount(frame.stateful & (bit - 1))];
  if (!(frame.stateful & bit))
    state = 0;
  frame.stateful |= bit;
  return &state;
}
