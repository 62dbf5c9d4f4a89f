// What the trampoline leaves to C++: it speaks to the hooks as any twin does.
#if defined(__x86_64__) || defined(__aarch64__)

#include "runtime/entry/Trampoline.h"

#include "runtime/core/StackRoom.h"
#include "runtime/entry/Hooks.h"

#include <cstring>
#include <utility>

namespace weft {
namespace {

const Site &siteOf(const ShortFrame &call) {
  // Code need not be aligned.
  std::int32_t offset;
  std::memcpy(&offset, call.link, sizeof offset);
  return *reinterpret_cast<const Site *>(reinterpret_cast<std::intptr_t>(call.link) + offset);
}

Frame &frameBelow(ShortFrame &call) {
  return *reinterpret_cast<Frame *>(reinterpret_cast<char *>(&call) - FrameHeaderBytes);
}

void leave(Frame &frame, _Unwind_Exception *exception) {
  if (exception)
    __weft_unwind(&frame, exception);
  else
    __weft_leave(&frame);
}

} // namespace
} // namespace weft

using namespace weft;

void *weftEnterShort(ShortFrame *call) {
  const Site &site = siteOf(*call);
  const Route route = afterGate(std::exchange(call->route, Route::Nothing), site);
  if (route == Route::Nothing || !thisThread.isIntact())
    return nullptr;
  const bool runsLow = stackRunsLow(call + 1);
  if (runsLow) [[unlikely]]
    makeStackRoom(call + 1);

  Frame &frame = frameBelow(*call);
  frame.identity = identityOf(stateOf(site).id, call + 1);
  call->route = Route::Advice; // in case advice throws
  beginCall(frame, site, route, nullptr);
  call->route = frame.route;
  if (frame.route == Route::Nothing)
    return nullptr;
  call->startTicks = frame.startTicks;
  call->identity = frame.identity;
  call->timing = frame.timing;

  if (void *const spare = runsLow ? beginDetour(call + 1) : nullptr) [[unlikely]] {
    call->routeAfterDetour = std::exchange(call->route, Route::Detour);
    return spare;
  }
  return frame.route == Route::Advice ? static_cast<void *>(&frame) : call;
}

void weftLeaveShort(ShortFrame *call, _Unwind_Exception *exception) {
  const bool wasOnDetour = call->route == Route::Detour;
  if (wasOnDetour) [[unlikely]]
    call->route = call->routeAfterDetour;
  if (call->route == Route::Advice) {
    leave(frameBelow(*call), exception);
  } else {
    Frame frame;
    frame.site = &siteOf(*call);
    frame.startTicks = call->startTicks;
    frame.identity = call->identity;
    frame.route = call->route;
    frame.timing = call->timing;
    leave(frame, exception);
  }
  if (wasOnDetour) [[unlikely]]
    endDetour(call + 1);
}

// libgcc's routine for C may ask its own unwinder about a context of the program's. This one uses
// only functions that every unwinder has, and so finds those of the one in use.
_Unwind_Reason_Code weftTrampolinePersonality(int /*version*/, _Unwind_Action actions,
                                              _Unwind_Exception_Class /*kind*/,
                                              _Unwind_Exception *exception,
                                              _Unwind_Context *context) {
  if (!(actions & _UA_CLEANUP_PHASE))
    return _URC_CONTINUE_UNWIND;
  const std::uintptr_t place = _Unwind_GetIP(context);
  for (const GuardedReturn *call = weftGuardedReturns; call->toPad != 0; ++call)
    if (reinterpret_cast<std::uintptr_t>(call->address.get()) == place) {
      _Unwind_SetGR(context, __builtin_eh_return_data_regno(0),
                    reinterpret_cast<std::uintptr_t>(exception));
      _Unwind_SetIP(context, place + call->toPad);
      return _URC_INSTALL_CONTEXT;
    }
  return _URC_CONTINUE_UNWIND;
}

#endif
