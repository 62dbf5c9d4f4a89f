#include "runtime/core/Gates.h"

#include "runtime/core/Frame.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Patching.h"
#include "runtime/support/Report.h"

#include <algorithm>
#include <unwind.h>

namespace weft {
namespace {

using Sites = std::span<const Site *const>;

// The trampoline's clean-up uses our unwinder even if the program throws with a copy of its own,
// and libgcc sets itself up only when it starts to unwind.
void wakeUnwinder() {
  static constinit bool awake = false;
  if (!std::exchange(awake, true))
    _Unwind_Backtrace([](_Unwind_Context *, void *) { return _URC_END_OF_STACK; }, nullptr);
}

bool mustSwitch(const Site &site, bool jumps) {
  return site.shape.isPatched && stateOf(site).jumps != jumps &&
         (jumps || stateOf(site).plan.get() == 0);
}

void switchGate(const Site &site, bool jumps) {
  if (platform::switchGate(site.gate.get(), site.shape.stubDistance, jumps)) {
    stateOf(site).jumps = jumps;
  } else if (jumps) {
    Message message;
    report(message.add("%s is not hooked: a breakpoint or probe is on its first instruction; "
                       "move it, or rebuild with --weft-gate=branch",
                       site.facts().name));
  }
}

// Gates in one segment, which are switched between one pair of system calls.
struct Batch {
  platform::CodeSegment segment;
  std::size_t begin = 0; // an index into the sites
  std::size_t gates = 0;
  char *first = nullptr;
  char *last = nullptr;
};

bool switchBatch(const Batch &batch, Sites sitesSoFar, bool jumps, Message &error) {
  if (batch.gates == 0)
    return true;
  const Sites sites = sitesSoFar.subspan(batch.begin);
  if (const int failure = platform::beginPatching(batch.segment, batch.first, batch.last))
    return error.fail("cannot patch the code of %s: %s; rebuild with --weft-gate=branch, which "
                      "never rewrites code",
                      sites.front()->facts().name, platform::errorText(-failure));
  if (jumps)
    platform::expectWrites(batch.first, batch.last, batch.gates);
  for (const Site *site : sites)
    if (mustSwitch(*site, jumps))
      switchGate(*site, jumps);
  platform::endPatching(batch.segment, batch.first, batch.last);
  return true;
}

bool switchAll(Sites sites, bool jumps, Message &error) {
  Batch batch;
  for (std::size_t index = 0; index < sites.size(); ++index) {
    const Site &site = *sites[index];
    if (!mustSwitch(site, jumps))
      continue;
    char *const gate = site.gate.get();
    if (!batch.segment.holds(gate)) {
      if (!switchBatch(batch, sites.first(index), jumps, error))
        return false;
      batch = {platform::codeSegmentAt(gate), index, 0, gate, gate};
    }
    ++batch.gates;
    batch.first = std::min(batch.first, gate);
    batch.last = std::max(batch.last, gate);
  }
  return switchBatch(batch, sites, jumps, error);
}

} // namespace

bool connectGates(Sites sites, Message &error) {
  wakeUnwinder();
  return switchAll(sites, true, error);
}

void disconnectIdleGates(Sites sites) {
  Message harmless;
  switchAll(sites, false, harmless);
}

} // namespace weft
