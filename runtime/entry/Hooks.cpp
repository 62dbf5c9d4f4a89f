// The hooks on the call path. Each tries its shortcut and otherwise hands over.
#include "runtime/entry/Hooks.h"

#include "runtime/advice/Exceptions.h"
#include "runtime/advice/PlainAdvice.h"
#include "runtime/advice/StackChanges.h"
#include "runtime/advice/Under.h"
#include "runtime/core/CallCounts.h"
#include "runtime/core/StackRoom.h"
#include "runtime/platform/Stacks.h"
#include "runtime/record/Events.h"
#include "runtime/record/Shortcuts.h"
#include "runtime/record/ValueEvents.h"

namespace weft {
namespace {

[[gnu::noinline]] bool enterSlowly(Frame &frame, const Site &site, Route route) {
  frame.site = &site;
  frame.route = route;
  if (route == Route::RecordValues)
    enterWithValues(frame);
  else if (route != Route::Nothing)
    recordEntry(frame);
  return true;
}

// For a body that must run now. False if it has been run instead, on the spare stack.
bool runsHere(Frame &frame, void (*proceed)(Frame *)) {
  void *const spare = beginDetour(&frame);
  if (!spare)
    return true;
  frame.routeAfterDetour = std::exchange(frame.route, Route::Detour);
  platform::callOnStack(&frame, reinterpret_cast<void (*)(void *)>(proceed), spare);
  return false;
}

[[gnu::cold, gnu::noinline]] bool enterWithCare(Frame &frame, const Site &site, Route route,
                                                void (*proceed)(Frame *)) {
  if (route == Route::Nothing || !thisThread.isIntact())
    return enterSlowly(frame, site, Route::Nothing);
  frame.route = Route::Nothing; // in case the thread is cancelled
  if (stackRunsLow(&frame))
    makeStackRoom(&frame);
  return beginCall(frame, site, route, proceed) && (!proceed || runsHere(frame, proceed));
}

[[gnu::noinline]] bool enterAnyCall(Frame &frame, const Site &site, const void *frameAddress,
                                    void (*proceed)(Frame *)) {
  Route route = identify(frame, site, frameAddress);
  route = afterGate(route, site);
  if (route == Route::Advice || !thisThread.isIntact() || stackRunsLow(&frame)) [[unlikely]]
    return enterWithCare(frame, site, route, proceed);
  if (route == Route::RecordValues)
    return enterSlowly(frame, site, route);
  return tryEnter(frame, site, route, tryAppendPlain) || enterSlowly(frame, site, route);
}

// Learning from a call writes to its state, which may have been overwritten since the entry.
void protectState(Frame &frame) {
  if (frame.timing == Timing::Sampled && stateOf(*frame.site).route() == Route::Nothing)
      [[unlikely]]
    frame.timing = Timing::Read;
}

[[gnu::noinline]] void leaveSlowly(Frame &frame, weft_ending ending) {
  if (frame.route == Route::Detour) {
    frame.route = frame.routeAfterDetour;
    return endDetour(&frame);
  }
  if (frame.route == Route::Nothing || !thisThread.isIntact())
    return;
  if (frame.route == Route::Advice)
    return endAdvice(frame, ending);
  protectState(frame);
  if (frame.route == Route::RecordValues)
    leaveWithValues(frame, ending);
  else
    recordExit(frame, ending);
}

// Asynchronous cancellation can strike before the frame is filled in. A thread without advice needs
// only its identity, and an exit from a call that never began is ignored.
void leaveByUnwinding(Frame &frame, weft_ending ending) {
  if (ending != WEFT_THREAD_EXITED || thisThread.marks)
    return leaveSlowly(frame, ending);
  if (frame.route == Route::Nothing)
    return;
  frame.timing = Timing::Read;
  frame.startTicks = ~std::uint64_t{0};
  recordExit(frame, ending);
}

void changeStack(format::RawKind kind, const void *stackPointer) {
  if (!thisThread.isIntact())
    return;
  if (kind == format::RawKind::Land)
    endDetourBelow(stackPointer);
  const StackChange change = followStackChange(kind, stackPointer);
  recordStackChange(change.event, change.isAdvised);
}

bool isUnseenSwitch(const void *stackPointer) {
  return std::atomic_ref(__weft_active).load(std::memory_order_relaxed) &&
         !isSwitchingAt(stackPointer);
}

} // namespace

constinit const platform::SwitchWatcher unwovenSwitches{
    .isUnseen = isUnseenSwitch,
    .away = [](const void *at) { changeStack(format::RawKind::SwitchAway, at); },
    .back = [](const void *at) { changeStack(format::RawKind::SwitchBack, at); }};

Route afterGate(Route route, const Site &site) {
  if (route == Route::Count)
    return tryCountAtGate(stateOf(site).id) ? Route::Nothing : Route::Advice;
  if (route == Route::IfInside)
    return tryPassOver() ? Route::Nothing : Route::Advice;
  return route;
}

bool beginCall(Frame &frame, const Site &site, Route route, void (*proceed)(Frame *)) {
  if (route == Route::Advice)
    return beginAdvice(frame, site, stateOf(site), proceed);
  return tryEnter(frame, site, route, tryAppendPlain) || enterSlowly(frame, site, route);
}

} // namespace weft

using namespace weft;

bool __weft_enter(Frame *frame, const Site *site, void *body, void *frameAddress,
                  void (*proceed)(Frame *)) {
  frame->body = body;
  const SiteState &state = stateOf(*site);
  if (!state.isAdvised() || !thisThread.isIntact() || stackRunsLow(frame)) [[unlikely]]
    return enterAnyCall(*frame, *site, frameAddress, proceed);
  frame->identity = identityOf(state.id, frameAddress);
  return beginAdvice(*frame, *site, state, proceed);
}

bool __weft_proceed(Frame *frame) {
  return frame->route == Route::Detour ||
         (continueAdvice(*frame) && runsHere(*frame, frame->proceed));
}

void __weft_leave(Frame *frame) {
  if (thisThread.isIntact()) [[likely]] {
    if (frame->route == Route::Advice)
      return returnThroughAdvice(*frame);
    if (frame->route == Route::RecordValues) {
      protectState(*frame);
      return leaveWithValues(*frame, WEFT_RETURNED);
    }
    if (tryLeave(*frame, tryAppendPlain)) [[likely]]
      return;
  }
  leaveSlowly(*frame, WEFT_RETURNED);
}

void __weft_unwind(Frame *frame, _Unwind_Exception *exception) {
  if (frame->route == Route::Detour || !thisThread.isIntact())
    return leaveSlowly(*frame, WEFT_THREW);
  unwind(*frame, *exception, leaveByUnwinding);
}

void __weft_jump(const void *buffer) {
  const auto *const target = reinterpret_cast<const void *>(platform::jumpTarget(buffer));
  if (!target)
    return;
  if (const void *const left = switchByJumpTo(target))
    changeStack(format::RawKind::SwitchAway, left);
  changeStack(format::RawKind::Land, target);
}

void __weft_land(int result) {
  // The first return from setjmp changes nothing, but a fiber may be about to switch by a jump.
  if (result != 0 || usesFibers())
    changeStack(format::RawKind::Land, __builtin_dwarf_cfa());
}

void __weft_switch_away() { changeStack(format::RawKind::SwitchAway, __builtin_dwarf_cfa()); }

void __weft_switch_back() { changeStack(format::RawKind::SwitchBack, __builtin_dwarf_cfa()); }
