// The hooks on the call path. Each tries its shortcut and otherwise hands over.
#include "runtime/entry/Hooks.h"

#include "runtime/advice/Dispatch.h"
#include "runtime/advice/Exceptions.h"
#include "runtime/advice/StackChanges.h"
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
  return letThrough(frame);
}

[[gnu::noinline]] void leaveSlowly(Frame &frame, weft_ending ending) {
  if (frame.route == Route::Advice)
    endAdvice(frame, ending);
  else if (frame.route == Route::RecordValues)
    leaveWithValues(frame, ending);
  else if (frame.route != Route::Nothing)
    recordExit(frame, ending);
}

// Asynchronous cancellation can strike before the frame is filled in. A thread without advice needs
// only its identity, and an exit from a call that never began is ignored.
void leaveByUnwinding(Frame &frame, weft_ending ending) {
  if (ending != WEFT_THREAD_EXITED || thisThread.marks)
    return leaveSlowly(frame, ending);
  if (frame.route == Route::Nothing)
    return;
  frame.route = Route::RecordExact;
  frame.timing = Timing::Read;
  recordExit(frame, ending);
}

void changeStack(format::RawKind kind, const void *stackPointer) {
  // A signal handler may have jumped out of a call that was on its way from twin to gate.
  if (kind == format::RawKind::Land)
    __weft_token = nullptr;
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

} // namespace weft

using namespace weft;

bool __weft_enter(Frame *frame, const Site *site, void *body, void *frameAddress,
                  void (*proceed)(Frame *)) {
  // The token is a signal handler's to use too, so what it interrupted gets it back.
  frame->savedToken = __weft_token;
  frame->body = body;
  const Route route = identify(*frame, *site, frameAddress);
  if (route == Route::Advice)
    return beginAdvice(*frame, *site, stateOf(*site), proceed);
  if (tryEnter(*frame, *site, route, tryAppendPlain)) [[likely]]
    return letThrough(*frame);
  return enterSlowly(*frame, *site, route);
}

bool __weft_proceed(Frame *frame) { return continueAdvice(*frame); }

void __weft_leave(Frame *frame) {
  __weft_token = frame->savedToken;
  if (frame->route == Route::Advice)
    returnThroughAdvice(*frame);
  else if (!tryLeave(*frame, tryAppendPlain)) [[unlikely]]
    leaveSlowly(*frame, WEFT_RETURNED);
}

void __weft_unwind(Frame *frame, _Unwind_Exception *exception) {
  __weft_token = frame->savedToken;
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

void __weft_land() { changeStack(format::RawKind::Land, __builtin_dwarf_cfa()); }

void __weft_switch_away() { changeStack(format::RawKind::SwitchAway, __builtin_dwarf_cfa()); }

void __weft_switch_back() { changeStack(format::RawKind::SwitchBack, __builtin_dwarf_cfa()); }
