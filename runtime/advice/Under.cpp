#include "runtime/advice/Under.h"

#include "runtime/advice/Attach.h"
#include "runtime/advice/StackChanges.h"
#include "runtime/core/Arming.h"
#include "runtime/core/GateFlags.h"
#include "runtime/platform/Clock.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {
namespace {

// What arming and disarming cost, in calls that are passed over.
constexpr std::uint64_t FixedCost = 8000;
constexpr std::uint64_t CostPerSite = 24;
constexpr std::uint64_t PatienceGrowth = 16;
constexpr std::uint64_t MostPatience = 1ULL << 32;
// A thread that is outside takes the slow path once in this many calls. It is a prime, so as not to
// keep step with a loop.
constexpr std::int32_t PassedAtOnce = 2053;

bool isCurrent(const Slot &slot, const Mark &mark) {
  return mark.underSince == slot.since.load(std::memory_order_relaxed);
}

bool isInside(const Slot &slot, const Mark &mark) {
  return mark.under != 0 && isCurrent(slot, mark);
}

bool isInsideOnAnyStack(const Slot &slot, const Mark &mark) {
  return (mark.under || mark.underAtHome) && isCurrent(slot, mark);
}

void armMembers(Slot &slot) {
  const RuntimeScope scope;
  const Lock lock(registryMutex());
  if (slot.since == Detached || slot.engaged)
    return;
  std::atomic_ref(__weft_active).store(1, std::memory_order_relaxed);
  if (Message error; !arm(slot, slot.members.span(), error))
    report(error);
  slot.patience = std::max(FixedCost + CostPerSite * slot.members.size(),
                           std::min(slot.patience * PatienceGrowth, MostPatience));
  slot.engaged = true;
}

void disarmMembers(Slot &slot) {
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

// Waiting for another thread that arms is as much of a delay as arming.
[[gnu::cold]] void engage(Slot &slot, std::uint64_t identity) {
  const std::uint64_t startNs = platform::monotonicNs();
  armMembers(slot);
  if (slot.extras.underCosts)
    slot.extras.underCosts->armed(slot, identity, platform::monotonicNs() - startNs);
}

[[gnu::cold]] void disengage(Slot &slot) {
  const UnderCosts *const costs = slot.extras.underCosts;
  if (costs)
    costs->disarming(slot, /*isDone=*/false);
  disarmMembers(slot);
  if (costs)
    costs->disarming(slot, /*isDone=*/true);
}

bool isInsideAny(const ThreadMarks &thread) {
  return std::ranges::any_of(slotsEverUsed(), [&](const Slot *slot) {
    return isInsideOnAnyStack(*slot, thread.marks[slot->index]);
  });
}

// Returns how many calls this one stands for.
std::uint32_t passOverMore(Slot &slot, const ThreadMarks &thread, std::uint64_t call) {
  if (thisThread.outsideCalls > 0 || isInsideAny(thread))
    return 1;
  if (thisThread.outsideCalls < 0) {
    thisThread.outsideCalls = -thisThread.outsideCalls;
    return 1;
  }
  thisThread.outsideCalls = PassedAtOnce;
  if (slot.extras.underCosts)
    slot.extras.underCosts->passedOver(call, PassedAtOnce);
  return PassedAtOnce;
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
  stopPassingOver();
  ++slot.threadsInside;
  if (!slot.engaged)
    engage(slot, identity);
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

bool startPassingOver(std::int32_t calls) {
  if (thisThread.marks && isInsideAny(*thisThread.marks))
    return false;
  thisThread.outsideCalls = calls;
  return true;
}

bool isUnder(Slot &slot, ThreadMarks &thread, std::uint64_t call) {
  Mark &mark = thread.marks[slot.index];
  if (call != mark.under && provesAbandoned(thread, call, mark.under)) [[unlikely]]
    leaveUnder(slot, mark);
  if (isInsideOnAnyStack(slot, mark))
    return true;
  mark.callsNotUnder += passOverMore(slot, thread, call);
  if (mark.callsNotUnder > slot.patience.load(std::memory_order_relaxed)) {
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
bool armWhereNeeded(Slot &slot, std::span<const Site *const> sites, Message &error) {
  if (!slot.under || slot.engaged)
    return arm(slot, sites, error);
  Array<const Site *> watched;
  for (const Site *site : sites)
    if (hasSlot(*site, slot.under))
      watched.push(site);
  return watched.failed() ? error.fail("out of memory") : arm(slot, watched.span(), error);
}

} // namespace weft
