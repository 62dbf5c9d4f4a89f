#include "runtime/advice/Under.h"

#include "runtime/advice/Attach.h"
#include "runtime/advice/StackChanges.h"
#include "runtime/core/Arming.h"
#include "runtime/core/GateFlags.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

// What arming and disarming cost, in calls hooked in vain.
constexpr std::uint64_t FixedCost = 2000;
constexpr std::uint64_t CostPerSite = 8;

bool isCurrent(const Slot &slot, const Mark &mark) {
  return mark.underSince == slot.since.load(std::memory_order_relaxed);
}

bool isInside(const Slot &slot, const Mark &mark) {
  return mark.under != 0 && isCurrent(slot, mark);
}

[[gnu::cold]] void engage(Slot &slot) {
  const RuntimeScope scope;
  const Lock lock(registryMutex());
  if (slot.since == Detached || slot.engaged)
    return;
  std::atomic_ref(__weft_active).store(1, std::memory_order_relaxed);
  if (Message error; !arm(slot, slot.members.span(), error))
    report(error);
  slot.patience = FixedCost + CostPerSite * slot.members.size();
  slot.engaged = true;
}

[[gnu::cold]] void disengage(Slot &slot) {
  const RuntimeScope scope;
  const Lock lock(registryMutex());
  if (slot.since == Detached || !slot.under || !slot.engaged)
    return;
  // A thread that goes inside counts itself and then reads this flag, so one of us sees the other.
  slot.engaged = false;
  if (slot.threadsInside == 0)
    disarm(slot, slot.members.span(), slot.under);
  else
    slot.engaged = true;
  setActive();
}

void enterWatched(weft_call *call, void *slot) {
  enterUnder(*static_cast<Slot *>(slot), frameOf(call).identity);
}

void leaveWatched(weft_call *call, void *slot) {
  leaveUnder(*static_cast<Slot *>(slot), frameOf(call).identity);
}

} // namespace

void enterUnder(Slot &slot, std::uint64_t identity) {
  ThreadMarks &thread = *thisThread.marks;
  Mark &mark = thread.marks[slot.index];
  if (isInside(slot, mark)) {
    if (provesAbandoned(thread, identity, mark.under))
      mark.under = identity;
    return;
  }
  if (!isCurrent(slot, mark))
    mark.underAtHome = 0;
  mark.under = identity;
  mark.underSince = slot.since;
  mark.callsNotUnder = 0;
  ++slot.threadsInside;
  if (!slot.engaged)
    engage(slot);
}

void leaveUnder(Slot &slot, std::uint64_t identity) {
  Mark &mark = thisThread.marks->marks[slot.index];
  if (mark.underAtHome == identity)
    comeHome(*thisThread.marks);
  if (mark.under == identity)
    leaveUnder(slot, mark);
}

weft_advice_spec watcherFor(Slot &slot) {
  constexpr unsigned Inherited = WEFT_ALLOW_UNMATCHED | WEFT_REPORT_UNMATCHED | WEFT_THIS_THREAD;
  return {.before = enterWatched,
          .after = leaveWatched,
          .data = &slot,
          .flags = slot.spec.flags & Inherited};
}

bool isUnder(Slot &slot, ThreadMarks &thread, std::uint64_t call) {
  Mark &mark = thread.marks[slot.index];
  if (call != mark.under && provesAbandoned(thread, call, mark.under)) [[unlikely]]
    leaveUnder(slot, mark);
  if ((mark.under || mark.underAtHome) && isCurrent(slot, mark))
    return true;
  if (++mark.callsNotUnder > slot.patience.load(std::memory_order_relaxed)) {
    mark.callsNotUnder = 0;
    if (slot.engaged && slot.threadsInside == 0)
      disengage(slot);
  }
  return false;
}

void leaveUnder(Slot &slot, Mark &mark) {
  if (isInside(slot, mark))
    --slot.threadsInside;
  mark.under = 0;
}

// A watched function has read its plan before it engages, so it must have the advice all along.
bool armUnder(Slot &slot, std::span<const Site *const> sites, Message &error) {
  if (slot.engaged)
    return arm(slot, sites, error);
  Array<const Site *> watched;
  for (const Site *site : sites)
    if (const Plan *const plan = stateOf(*site).plan)
      if (std::ranges::find(plan->all(), slot.under) != plan->all().end())
        watched.push(site);
  return watched.failed() ? error.fail("out of memory") : arm(slot, watched.span(), error);
}

} // namespace weft
