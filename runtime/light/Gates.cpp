#include "runtime/light/Gates.h"

#include "runtime/light/Trampoline.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Patching.h"
#include "runtime/support/Report.h"

#include <algorithm>
#include <cerrno>
#include <unwind.h>

namespace weft {
namespace {

using Sites = std::span<const Site *const>;

LightState &lightStateOf(const Site &site) {
  return *reinterpret_cast<LightState *>(site.state.get());
}

// The trampoline's clean-up uses our unwinder even if the program throws with a copy of its own,
// and libgcc sets itself up only when it starts to unwind.
void wakeUnwinder() {
  static constinit bool awake = false;
  if (!std::exchange(awake, true))
    _Unwind_Backtrace([](_Unwind_Context *, void *) { return _URC_END_OF_STACK; }, nullptr);
}

void prepare(const Site &site, LightState &state) {
  wakeUnwinder();
  const char *const body = site.gate.get() + site.shape.gateBytes;
  state.body.offset = static_cast<std::int32_t>(body - reinterpret_cast<char *>(&state.body));
  state.start = {site.shape.stackWords,
                 site.flags & MakesTailCalls ? MaxTailChain : std::uint8_t{0}};
  state.siteLinkDistance = site.shape.gateBytes + site.shape.stubDistance + sizeof(Relative);
  state.trampoline = __weft_trampoline;
}

bool mustSwitch(const Site &site, bool jumps) {
  return site.shape.isPatched && lightStateOf(site).jumps != jumps &&
         (jumps || !stateOf(site).plan.load(std::memory_order_relaxed));
}

void switchGate(const Site &site, bool jumps) {
  if (platform::switchGate(site.gate.get(), site.shape.stubDistance, jumps)) {
    lightStateOf(site).jumps = jumps;
  } else if (jumps) {
    Message message;
    report(message.add("%s is not hooked: a breakpoint or probe is on its first instruction; "
                       "move it, or rebuild with --weft-gate=branch",
                       site.facts().name));
  }
}

// Switches the first site, and those after it that lie in the same segment, and drops them.
bool switchSome(Sites &sites, bool jumps, Message &error) {
  const Site &leader = *sites.front();
  char *first = leader.gate.get();
  char *last = first;
  const platform::CodeSegment segment = platform::codeSegmentAt(first);
  std::size_t count = 1;
  for (; count < sites.size(); ++count) {
    if (!mustSwitch(*sites[count], jumps))
      continue;
    char *const gate = sites[count]->gate.get();
    if (!segment.holds(gate))
      break;
    first = std::min(first, gate);
    last = std::max(last, gate);
  }
  const Sites batch = sites.first(count);
  sites = sites.subspan(count);

  if (const int failure =
          segment.holds(first) ? platform::beginPatching(segment, first, last) : -EFAULT)
    return error.fail("cannot patch the code of %s: %s; rebuild with --weft-gate=branch, which "
                      "never rewrites code",
                      leader.facts().name, platform::errorText(-failure));
  for (const Site *site : batch)
    if (mustSwitch(*site, jumps))
      switchGate(*site, jumps);
  platform::endPatching(segment, first, last);
  return true;
}

bool switchAll(Sites sites, bool jumps, Message &error) {
  while (!sites.empty()) {
    if (!mustSwitch(*sites.front(), jumps))
      sites = sites.subspan(1);
    else if (!switchSome(sites, jumps, error))
      return false;
  }
  return true;
}

} // namespace

bool connectGates(Sites sites, Message &error) {
  for (const Site *site : sites)
    if (site->hasMachineGate() && !lightStateOf(*site).trampoline)
      prepare(*site, lightStateOf(*site));
  return switchAll(sites, true, error);
}

void disconnectIdleGates(Sites sites) {
  Message harmless;
  switchAll(sites, false, harmless);
}

} // namespace weft
