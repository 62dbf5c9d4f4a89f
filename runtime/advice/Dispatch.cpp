// An `instead` advice splits a call into levels: the advice after it in the plan, and the body, run
// inside its `proceed`. Each level starts with continueAdvice and ends with endAdvice, which the
// twin's clean-up pad calls if the level unwinds. So the runtime needs no clean-ups of its own.
#include "runtime/advice/Dispatch.h"

#include "runtime/advice/CallValues.h"
#include "runtime/advice/Nesting.h"
#include "runtime/advice/PlainAdvice.h"
#include "runtime/capture/Description.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/support/Report.h"

#include <bit>

namespace weft {
namespace {

Mark &markOf(const Slot &slot) { return markAt(slot.index); }

bool isAttachedFor(const Slot &slot, const Frame &frame) {
  return slot.since.load(std::memory_order_acquire) <= frame.epoch;
}

[[gnu::noinline]] bool meetsConditions(Slot &slot, Frame &frame) {
  ThreadMarks &thread = *thisThread.marks;
  platform::noteAcquire(&slot);
  return (slot.thread == 0 || slot.thread == thread.serial) &&
         nestingAllows(slot, thread, frame.identity) &&
         (!slot.outermost || isOutermost(*slot.outermost, thread, frame.identity)) &&
         (slot.objects.empty() || std::ranges::any_of(slot.objects, [&](weft_extent object) {
            return isCallOn(frame, object.start, object.size);
          }));
}

bool applies(Slot &slot, Frame &frame) {
  return isAttachedFor(slot, frame) && (!slot.conditional || meetsConditions(slot, frame));
}

void run(weft_advice_fn *advice, Phase phase, const Slot &slot, Frame &frame, unsigned index) {
  frame.current = static_cast<std::uint8_t>(index);
  frame.phase = phase;
  advice(callOf(frame), slot.spec.data);
  if (frame.phase != phase) [[unlikely]]
    misuse(frame, "was reached by a long jump out of proceed; jump past the call instead");
  frame.phase = Phase::None;
}

void release(Slot &slot) {
  if (platform::racesAreChecked()) [[unlikely]]
    platform::noteRelease(&slot.members);
  markOf(slot).set(&Mark::running, 0);
}

// Runs what one advice has to run at entry. True if that was `instead` advice.
bool enter(Slot &slot, Frame &frame, unsigned index) {
  if (!applies(slot, frame))
    return false;
  if (slot.spec.instead) {
    frame.ending = WEFT_RETURNED;
    run(slot.spec.instead, Phase::Instead, slot, frame, index);
    return true;
  }
  if (slot.spec.before)
    run(slot.spec.before, Phase::Before, slot, frame, index);
  frame.entered |= (slot.spec.after != nullptr) << index;
  return false;
}

// Hands the call back to the `instead` advice that proceeded.
void endLevel(Frame &frame) {
  const unsigned index = frame.first - 1;
  frame.stateful &= (1U << frame.first) - 1;
  frame.proceeding &= ~(1U << index);
  frame.first = static_cast<std::uint8_t>(std::bit_width(frame.proceeding));
  frame.current = static_cast<std::uint8_t>(index);
  frame.phase = Phase::Instead;
  Mark &mark = markOf(*frame.plan->slots[index]);
  mark.set(&Mark::running, frame.identity);
  // Calls that a jump left are still counted, until the outermost one ends.
  const bool isLast = mark.outermost == frame.identity;
  mark.set(&Mark::proceeding, isLast || mark.proceeding == 0 ? 0 : mark.proceeding - 1);
}

// Why the running advice must not throw, or null.
const char *whyNoThrow(const Frame &frame) {
  if (frame.phase == Phase::After && frame.ending != WEFT_RETURNED)
    return "while the call was unwinding already; use `instead` advice to replace an exception";
  // An exception can pass through C code that makes no provision for one.
  if (adviceMayThrow(*frame.site) || (frame.phase == Phase::Instead && frame.ending == WEFT_THREW))
    return nullptr;
  if (frame.site->flags & NoThrow)
    return "but its callers expect no exception; catch it in the advice, and set a result";
  return "but it is woven light; catch it in the advice, or weave the function exact";
}

[[gnu::cold]] void unwindAdvice(Frame &frame, weft_ending ending) {
  if (const char *const reason = ending == WEFT_THREW ? whyNoThrow(frame) : nullptr)
    misuse(frame, "threw, %s", reason);
  if (!discardResult(frame))
    report(Message().add("advice on %s threw, and the result cannot be destroyed; name its type "
                         "first, as with call.result<T>()",
                         frame.site->facts().name));
  if (Slot &slot = *frame.plan->slots[frame.current]; !slot.isReentrant())
    release(slot);
  frame.phase = Phase::None;
  frame.skipping = false;
}

} // namespace

[[gnu::noinline]] bool skipBody(Frame &frame) {
  frame.skipping = false;
  requireResult(frame);
  return false;
}

[[gnu::cold, gnu::noinline]] bool beginUnprepared(Frame &frame) {
  frame.route = Route::Nothing;
  if (thisThread.marks || !claimMarks())
    return true;
  return beginAdvice(frame, *frame.site, stateOf(*frame.site), frame.proceed);
}

[[gnu::noinline]] bool continueAdvice(Frame &frame) {
  const Plan &plan = *frame.plan;
  for (unsigned index = frame.first; index < plan.size; ++index) {
    Slot &slot = *plan.slots[index];
    const bool isGuarded = !slot.isReentrant();
    if (isGuarded) {
      Mark &mark = markOf(slot);
      if (mark.running && !provesAbandoned(*thisThread.marks, frame.identity, mark.running))
        continue;
      mark.set(&Mark::running, frame.identity);
    }
    const bool replaced = enter(slot, frame, index);
    if (isGuarded)
      release(slot);
    if (replaced || frame.skipping)
      return skipBody(frame);
  }
  if (std::exchange(frame.bodyHasRun, true) && (frame.site->flags & DestroysArguments)) [[unlikely]]
    misuse(frame,
           "proceeded twice, but the function destroys a trivial_abi argument; proceed once");
  frame.holdsResult = true;
  return true;
}

[[gnu::noinline]] void endAdvice(Frame &frame, weft_ending ending) {
  // A fiber may have moved to a thread that has run no advice yet.
  if (!ownMarks()) [[unlikely]]
    return;
  if (ending != WEFT_RETURNED) [[unlikely]] {
    if (frame.phase != Phase::None)
      unwindAdvice(frame, ending);
    frame.holdsResult = false;
  }
  frame.ending = ending;
  while (frame.entered >> frame.first) {
    const unsigned index = std::bit_width(frame.entered) - 1U;
    frame.entered &= ~(1U << index);
    Slot &slot = *frame.plan->slots[index];
    if (slot.isReentrant()) {
      run(slot.spec.after, Phase::After, slot, frame, index);
      continue;
    }
    markOf(slot).set(&Mark::running, frame.identity);
    if (isAttachedFor(slot, frame))
      run(slot.spec.after, Phase::After, slot, frame, index);
    release(slot);
    if (!frame.holdsResult && ending == WEFT_RETURNED) [[unlikely]]
      requireResult(frame);
  }
  if (frame.first != 0)
    endLevel(frame);
}

} // namespace weft

using namespace weft;

void weft_proceed(weft_call *call) {
  Frame &frame = frameOf(call);
  if (frame.phase != Phase::Instead)
    misuse(frame, "called proceed, which only `instead` advice may do");
  if (!discardResult(frame))
    misuse(frame, "proceeded with a result that cannot be destroyed; name its type first, as with "
                  "call.result<T>()");
  const unsigned index = frame.current;
  Mark &mark = markOf(*frame.plan->slots[index]);
  if (mark.proceeding == 0)
    mark.outermost = frame.identity;
  mark.set(&Mark::proceeding, mark.proceeding + 1);
  mark.set(&Mark::running, 0);
  frame.proceeding |= 1U << index;
  frame.first = static_cast<std::uint8_t>(index + 1);
  frame.phase = Phase::None;
  frame.proceed(&frame);
}

void weft_skip(weft_call *call) {
  Frame &frame = frameOf(call);
  if (frame.phase != Phase::Before)
    misuse(frame, "skipped the call, which only `before` advice may do");
  frame.skipping = true;
}

uint64_t *weft_call_state(weft_call *call) {
  Frame &frame = frameOf(call);
  if (!(frame.plan->slots[frame.current]->spec.flags & WEFT_KEEPS_STATE))
    misuse(frame, "asked for its state; attach it with WEFT_KEEPS_STATE");
  const unsigned bit = 1U << frame.current;
  const unsigned place = std::popcount(frame.stateful & (bit - 1));
  if (place >= Frame::StateWords)
    misuse(frame, "asked for its state, but %zu others have theirs; detach some",
           Frame::StateWords);
  if (!(frame.stateful & bit))
    frame.state[place] = 0;
  frame.stateful |= bit;
  return &frame.state[place];
}

void weft_call_check_throw(const weft_call *call, const char *what) {
  if (const char *const reason = whyNoThrow(frameOf(call)))
    misuse(frameOf(call), "threw (%s), %s", what, reason);
}
