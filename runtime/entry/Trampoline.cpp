// What the trampoline leaves to C++: it speaks to the hooks as any twin does.
#include "runtime/entry/Trampoline.h"

#include "runtime/entry/Hooks.h"

#include <cstring>

namespace weft {
namespace {

const Site &siteOf(const LightState &state) {
  const char *const link = state.body.get() - state.siteLinkDistance;
  std::int32_t offset;
  std::memcpy(&offset, link, sizeof offset);
  return *reinterpret_cast<const Site *>(link + offset);
}

Frame &frameBelow(LightFrame &light) {
  return *reinterpret_cast<Frame *>(reinterpret_cast<char *>(&light) - FrameHeaderBytes);
}

// An exact twin is calling it and has run the advice: the gate was in a caller that inlined another
// copy of this function.
bool takeToken(const LightState &state) {
  const char *const token = static_cast<const char *>(__weft_token);
  if (token > state.body.get() || token <= state.body.get() - state.siteLinkDistance)
    return false;
  __weft_token = nullptr;
  return true;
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

long weftEnterLight(LightFrame *light) {
  const LightState &state = *light->state;
  if (!state.common.plan.load(std::memory_order_relaxed) || takeToken(state))
    return -1;
  Frame &frame = frameBelow(*light);
  light->route = Route::Advice; // in case advice throws
  __weft_enter(&frame, &siteOf(state), nullptr, light + 1, nullptr);
  if (frame.route == Route::Advice)
    return FrameHeaderBytes;

  __weft_token = frame.savedToken;
  light->startTicks = frame.startTicks;
  light->identity = frame.identity;
  light->route = frame.route;
  light->timing = frame.timing;
  return frame.route == Route::Nothing ? -1 : 0;
}

void weftLeaveLight(LightFrame *light, _Unwind_Exception *exception) {
  if (light->route == Route::Advice)
    return leave(frameBelow(*light), exception);
  Frame frame;
  frame.savedToken = __weft_token;
  frame.site = &siteOf(*light->state);
  frame.startTicks = light->startTicks;
  frame.identity = light->identity;
  frame.route = light->route;
  frame.timing = light->timing;
  leave(frame, exception);
}
