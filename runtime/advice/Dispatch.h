// Runs a call's advice. Nothing here locks, allocates or writes what another thread writes.
//
// The usual plan has one `before` and `after` advice with no conditions, and the inline functions
// here are all that its calls need.
#pragma once

#include "runtime/advice/CallValues.h"
#include "runtime/advice/ThreadMarks.h"

namespace weft {

// Runs `before` and `instead` advice from Frame::first on. True if the body must run now.
bool continueAdvice(Frame &frame);
// Runs the `after` advice that is due since the call or its innermost `proceed` began.
void endAdvice(Frame &frame, weft_ending ending);
// Returns false.
[[gnu::cold]] bool skipBody(Frame &frame);

// Look it up anew after advice has run: its fiber may have moved to another thread.
inline Mark &markOf(const Slot &slot) { return thisThread.marks->marks[slot.index]; }

// Marks the advice as running, if it is still the plain advice that the call's plan meant.
inline bool tryMarkPlain(const Slot &slot, const Frame &frame, std::uint64_t epoch) {
  Mark &mark = markOf(slot);
  if (mark.running) [[unlikely]]
    return false;
  mark.set(&Mark::running, frame.identity);
  if (slot.plainSince.load(std::memory_order_acquire) <= epoch) [[likely]]
    return true;
  mark.set(&Mark::running, 0);
  return false;
}

// As continueAdvice, for a new call.
[[gnu::always_inline]] inline bool beginAdvice(Frame &frame, const SiteState &state) {
  const std::uint64_t epoch = adviceEpoch.load(std::memory_order_acquire);
  const Plan *const plan = state.plan.load(std::memory_order_acquire);
  if (!plan || !ownMarks()) [[unlikely]] {
    frame.route = Route::Nothing;
    return true;
  }
  frame.route = Route::Advice;
  frame.first = frame.current = 0;
  frame.phase = Phase::None;
  frame.ending = WEFT_RETURNED;
  frame.skipping = frame.holdsResult = frame.knowsDestructor = false;
  frame.entered = frame.proceeding = frame.stateful = 0;
  frame.plan = plan;
  frame.epoch = epoch;

  const Slot &slot = *plan->slots[0];
  if (plan->size != 1 || !tryMarkPlain(slot, frame, epoch)) [[unlikely]]
    return continueAdvice(frame);
  if (slot.spec.before) {
    frame.phase = Phase::Before;
    slot.spec.before(callOf(frame), slot.spec.data);
    frame.phase = Phase::None;
  }
  frame.entered = slot.spec.after != nullptr;
  markOf(slot).set(&Mark::running, 0);
  if (frame.skipping) [[unlikely]]
    return skipBody(frame);
  frame.holdsResult = true;
  return true;
}

// As endAdvice, for a call that has returned.
[[gnu::always_inline]] inline void returnThroughAdvice(Frame &frame) {
  const Slot &slot = *frame.plan->slots[0];
  if (frame.entered != 1 || frame.first != 0 || !thisThread.marks ||
      !tryMarkPlain(slot, frame, frame.epoch)) [[unlikely]]
    return endAdvice(frame, WEFT_RETURNED);
  frame.entered = frame.current = 0;
  frame.ending = WEFT_RETURNED;
  frame.phase = Phase::After;
  slot.spec.after(callOf(frame), slot.spec.data);
  markOf(slot).set(&Mark::running, 0);
  if (!frame.holdsResult) [[unlikely]]
    requireResult(frame);
}

} // namespace weft
