// The hot path of advice. The usual plan has one `before` and `after` advice with no conditions, and
// its calls need nothing else. Any other goes on to advice/Dispatch.h.
#pragma once

#include "runtime/advice/CallValues.h"
#include "runtime/advice/Dispatch.h"
#include "runtime/advice/ThreadMarks.h"

namespace weft {

// Look it up anew after advice has run: its fiber may have moved to another thread.
inline Mark &markAt(std::size_t slotIndex) { return thisThread.marks->marks[slotIndex]; }

// Marks the advice as running, if it is still the plain advice that the call's plan meant.
inline bool tryMarkPlain(const Slot &slot, Mark &mark, const Frame &frame, std::uint64_t epoch) {
  if (mark.running) [[unlikely]]
    return false;
  mark.set(&Mark::running, frame.identity);
  if (slot.plainSince.load(std::memory_order_acquire) <= epoch) [[likely]]
    return true;
  mark.set(&Mark::running, 0);
  return false;
}

// Runs `before` and `instead` advice, and says whether the body must run now.
[[gnu::always_inline]] inline bool beginAdvice(Frame &frame, const Site &site,
                                               const SiteState &state, void (*proceed)(Frame *)) {
  frame.site = &site;
  frame.proceed = proceed;
  const std::uint64_t epoch = adviceEpoch.load(std::memory_order_acquire);
  const Plan *const plan = state.plan;
  if (!plan || !thisThread.marks) [[unlikely]]
    return beginUnprepared(frame);
  frame.route = Route::Advice;
  frame.first = frame.current = 0;
  frame.phase = Phase::None;
  frame.ending = WEFT_RETURNED;
  frame.skipping = frame.holdsResult = frame.knowsDestructor = frame.bodyHasRun = false;
  frame.entered = frame.proceeding = frame.stateful = 0;
  frame.plan = plan;
  frame.epoch = epoch;

  const Slot &slot = *plan->slots[0];
  const std::size_t index = plan->firstSlotIndex;
  if (plan->size != 1 || !tryMarkPlain(slot, markAt(index), frame, epoch)) [[unlikely]]
    return continueAdvice(frame);
  if (slot.spec.before) {
    frame.phase = Phase::Before;
    slot.spec.before(callOf(frame), slot.spec.data);
    frame.phase = Phase::None;
  }
  frame.entered = slot.spec.after != nullptr;
  markAt(index).set(&Mark::running, 0);
  if (frame.skipping) [[unlikely]]
    return skipBody(frame);
  frame.holdsResult = true;
  return true;
}

// As endAdvice, for a call that has returned.
[[gnu::always_inline]] inline void returnThroughAdvice(Frame &frame) {
  const Slot &slot = *frame.plan->slots[0];
  const std::size_t index = frame.plan->firstSlotIndex;
  if (frame.entered != 1 || frame.first != 0 || !thisThread.marks ||
      !tryMarkPlain(slot, markAt(index), frame, frame.epoch)) [[unlikely]]
    return endAdvice(frame, WEFT_RETURNED);
  frame.entered = frame.current = 0;
  frame.ending = WEFT_RETURNED;
  frame.phase = Phase::After;
  slot.spec.after(callOf(frame), slot.spec.data);
  markAt(index).set(&Mark::running, 0);
  if (!frame.holdsResult) [[unlikely]]
    requireResult(frame);
}

} // namespace weft
