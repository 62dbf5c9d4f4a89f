#include "runtime/advice/Callers.h"

#include "runtime/advice/CallValues.h"
#include "runtime/advice/MachineStack.h"
#include "runtime/platform/Loader.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

// Those that an unseen or a seen jump has left.
void dropCallsAtOrBelow(ThreadMarks &thread, std::uint64_t place) {
  Array<FollowedCall> &calls = thread.openCalls;
  while (!calls.empty() && calls.back().site &&
         provesAbandoned(thread, place, calls.back().identity))
    calls.pop();
}

void enter(weft_call *call, void * /*unused*/) {
  const Frame &frame = frameOf(call);
  ThreadMarks &thread = *thisThread.marks;
  const std::uint64_t since = frame.plan->slots[frame.current]->since;
  if (std::exchange(thread.openCallsSince, since) != since)
    thread.openCalls.clear();
  dropCallsAtOrBelow(thread, frame.identity);
  thread.openCalls.push({frame.identity, frame.site});
}

// Among those of the stack that is running. Null if it is not there.
FollowedCall *findOpenCall(const Frame &frame) {
  Array<FollowedCall> &calls = thisThread.ownMarks->openCalls;
  for (FollowedCall *call = calls.end(); call != calls.begin() && call[-1].site; --call)
    if (call[-1].identity == frame.identity)
      return call - 1;
  return nullptr;
}

void leave(weft_call *call, void * /*unused*/) {
  Array<FollowedCall> &calls = thisThread.marks->openCalls;
  if (FollowedCall *const own = findOpenCall(frameOf(call)))
    calls.erase(own, calls.end());
}

// The calls of each stack that is switched out end in an entry without a site.
void changeStack(const weft_stack_change *change, void * /*unused*/) {
  ThreadMarks &thread = *thisThread.marks;
  Array<FollowedCall> &calls = thread.openCalls;
  if (change->step == WEFT_SWITCHING_AWAY) {
    calls.push({change->position, nullptr});
    return;
  }
  const auto none = std::reverse_iterator(calls.begin());
  const auto isEnd = [](const FollowedCall &call) { return !call.site; };
  const auto end = std::find_if(std::reverse_iterator(calls.end()), none, [&](FollowedCall call) {
    return isEnd(call) && call.identity == change->position;
  });
  if (end != none) {
    std::rotate(std::find_if(end + 1, none, isEnd).base(), end.base(), calls.end());
    calls.pop();
  }
  if (change->step == WEFT_LANDED)
    dropCallsAtOrBelow(thread, change->position);
}

// A function with a gate in machine code has a link to its site before its stub, whose length
// depends on the CPU and the compiler's flags.
const Site *siteOfFunctionAt(std::uintptr_t start) {
  constexpr std::uintptr_t NearestLink = 16, FarthestLink = 36;
  if (!platform::pathOfBinaryAt(reinterpret_cast<const void *>(start - FarthestLink)))
    return nullptr;
  for (std::uintptr_t link = start - NearestLink; link >= start - FarthestLink;
       link -= sizeof(Relative)) {
    std::int32_t offset;
    std::memcpy(&offset, reinterpret_cast<const void *>(link), sizeof offset);
    const std::uintptr_t target = link + offset;
    const Site *const site = reinterpret_cast<const Site *>(target);
    const Binary *const binary = target % alignof(Site) == 0 ? findBinary(*site) : nullptr;
    if (binary &&
        (target - reinterpret_cast<std::uintptr_t>(binary->sites.data())) % sizeof(Site) == 0)
      return site;
  }
  return nullptr;
}

} // namespace

weft_advice_spec callFollowingAdvice() {
  return {.pointcut = "all",
          .before = enter,
          .after = leave,
          .flags = WEFT_ALLOW_UNMATCHED,
          .stack_changed = changeStack};
}

FollowedCall callerOf(const Frame &frame) {
  const FollowedCall *const own = findOpenCall(frame);
  if (own && own != thisThread.ownMarks->openCalls.begin() && own[-1].site)
    return own[-1];
  const RuntimeScope scope;
  FollowedCall caller{};
  forEachFrameAbove(frame, [&](const MachineFrame &above) {
    caller = {above.place, siteOfFunctionAt(above.functionStart)};
    return !caller.site;
  });
  return caller;
}

} // namespace weft

using namespace weft;

const weft_function *weft_call_caller(const weft_call *call) {
  const Frame &frame = frameOf(call);
  if (!(frame.plan->slots[frame.current]->spec.flags & WEFT_NEEDS_CALLER))
    misuse(frame, "asked for its caller; attach it with WEFT_NEEDS_CALLER, or weft::needsCaller");
  const Site *const caller = callerOf(frame).site;
  return caller ? functionOf(*caller) : nullptr;
}
