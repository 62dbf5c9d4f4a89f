#include "runtime/advice/Attach.h"

#include "runtime/advice/Callers.h"
#include "runtime/advice/DuplicateSites.h"
#include "runtime/advice/Nesting.h"
#include "runtime/advice/Selection.h"
#include "runtime/advice/StackChanges.h"
#include "runtime/advice/Target.h"
#include "runtime/advice/ThreadMarks.h"
#include "runtime/advice/Under.h"
#include "runtime/capture/EarlierLoad.h"
#include "runtime/capture/ValueOptions.h"
#include "runtime/core/Arming.h"
#include "runtime/core/GateFlags.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Sanitizers.h"
#include "runtime/platform/WatchedCalls.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Report.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {

constinit std::atomic<std::uint64_t> adviceEpoch;

namespace {

constinit Slot *slots[MaxSlots];
// Stored with release after the slot is, for threads that list slots without the lock.
constinit std::atomic<std::size_t> slotCount;
constinit Immortal<Array<Slot *>> attached; // oldest first
// It is attached while some advice has WEFT_NEEDS_CALLER.
constinit Slot *callFollower;

// Old plans go on using a slot's route and, if it is reentrant, its `after`.
bool canReuse(const Slot &slot, const weft_advice_spec &spec, const AdviceExtras &extras) {
  const bool isReentrant = (spec.flags & WEFT_REENTRANT) != 0;
  if (slot.use != Slot::Use::Free || slot.isReentrant() != isReentrant ||
      slot.extras.shortcut != extras.shortcut)
    return false;
  return !isReentrant ? !slot.lasting
                      : slot.spec.after == spec.after && slot.spec.data == spec.data;
}

Slot *takeSlot(const weft_advice_spec &spec, const AdviceExtras &extras, Message &error) {
  const auto used = slotsEverUsed();
  const auto found =
      std::ranges::find_if(used, [&](Slot *slot) { return canReuse(*slot, spec, extras); });
  Slot *slot = found != used.end() ? *found : nullptr;
  if (!slot && used.size() < MaxSlots && (slot = create<Slot>())) {
    slot->index = static_cast<std::uint32_t>(used.size());
    platform::showToLeakChecks(slot->spec);
    slots[slot->index] = slot;
    slotCount.store(used.size() + 1, std::memory_order_release);
  }
  if (!slot) {
    error.fail("no room for more advice: the limit is %zu at once; detach some", MaxSlots);
    return nullptr;
  }
  slot->use = Slot::Use::Taken;
  slot->spec = spec;
  slot->spec.pointcut = slot->spec.under = slot->spec.not_under = nullptr;
  slot->spec.objects = nullptr;
  slot->extras = extras;
  slot->thread = spec.flags & WEFT_THIS_THREAD ? thisThread.ownMarks->serial : 0;
  slot->under = slot->notUnder = slot->outermost = nullptr;
  slot->objects.clear();
  slot->objects.append({spec.objects, spec.object_count});
  if (spec.object)
    slot->objects.push({spec.object, spec.object_size});
  slot->conditional = slot->thread || spec.under || spec.not_under || isOnObjects(spec) ||
                      (spec.flags & WEFT_OUTERMOST) || platform::racesAreChecked();
  slot->engaged = false;
  slot->patience = 0;
  slot->threadsInside = 0;
  return slot;
}

void freeSlot(Slot &slot) {
  for (Slot *watcher : slot.watchers())
    if (watcher)
      freeSlot(*watcher);
  slot.pointcut = {};
  slot.members = {};
  slot.coverage = {};
  slot.use = Slot::Use::Free;
}

bool selectEverywhere(Slot &slot, const char *pointcut, Message &error) {
  if (slot.objects.failed())
    return error.fail("out of memory");
  if (!slot.pointcut.parse(pointcut, {}, error))
    return false;
  for (const Binary &binary : loadedBinaries())
    if (!selectMembers(slot, binary, error))
      return false;
  dropCoveredJoinPoints(slot, 0);
  // Which types will be thrown is not known yet.
  if ((slot.spec.flags & (WEFT_ALLOW_UNMATCHED | WEFT_REPORT_UNMATCHED)) ||
      (slot.spec.exception && slot.pointcut.mentionsExceptions()))
    return true;
  if (slot.spec.target && slot.members.empty()) {
    explainMissingTarget(*slot.spec.target, error);
    return false;
  }
  describeFirstUnmatched(slot.pointcut, error);
  if (error.empty() && slot.members.empty())
    error.add("'%s' selects no woven function%s; `weft sites` lists them", pointcut,
              slot.spec.flags & WEFT_PASS_OVER_UNFIT ? " that can take the advice"
              : isOnObjects(slot.spec)               ? " that takes an object"
                                                     : "");
  return error.empty();
}

bool armMembersFrom(Slot &slot, std::size_t first, Message &error) {
  return armWhereNeeded(slot, slot.members.span().subspan(first), error);
}

// The registry's lock pins the woven ones, where the loader's list cannot be walked.
void watchCallsOfAllBinaries() {
  if (!platform::watchLibraryCalls())
    for (const Binary &binary : loadedBinaries())
      platform::watchLibraryCallsOf(binary.sites.data());
}

bool publish(Slot &slot, Message &error) {
  reportGaps(slot);
  if (!attached->push(&slot))
    return error.fail("out of memory");
  platform::noteRelease(&slot);
  const std::uint64_t epoch = ++adviceEpoch;
  slot.since.store(epoch, std::memory_order_release);
  if (!slot.conditional && !slot.isReentrant() && !slot.spec.instead)
    slot.plainSince.store(epoch, std::memory_order_release);
  setActive();
  watchCallsOfAllBinaries();
  return armMembersFrom(slot, 0, error);
}

void withdraw(Slot &slot) {
  slot.plainSince = slot.since = Detached;
  disarm(slot, slot.members.span());
  attached->eraseIf([&](const Slot *each) { return each == &slot; });
  setActive();
  for (Slot *watcher : slot.watchers())
    if (watcher)
      withdraw(*watcher);
}

void stopFollowingIfUnneeded() {
  const auto needsCaller = [](const Slot *slot) { return slot->spec.flags & WEFT_NEEDS_CALLER; };
  if (!callFollower || std::ranges::any_of(*attached, needsCaller))
    return;
  Slot &follower = *std::exchange(callFollower, nullptr);
  withdraw(follower);
  platform::fenceAllThreads();
  std::atomic_ref(follower.use).store(Slot::Use::Draining, std::memory_order_relaxed);
}

bool runsElsewhere(const Slot &slot) {
  return isRunningElsewhere(slot) || std::ranges::any_of(slot.watchers(), [](const Slot *watcher) {
           return watcher && isRunningElsewhere(*watcher);
         });
}

void awaitOtherThreads(const Slot &slot) {
  platform::fenceAllThreads();
  constexpr std::uint64_t LongestNapNs = 2'000'000;
  for (std::uint64_t nap = 1000; runsElsewhere(slot); nap = std::min(nap * 2, LongestNapNs))
    platform::sleepNs(nap);
}

// Advice that is still running, because it detached itself or its fiber is switched out, is left to
// drain.
void releaseIfIdle(Slot &slot, Slot::Use expected) {
  weft_advice_spec spec;
  {
    const RuntimeScope scope;
    const Lock lock(registryMutex());
    if (slot.use != expected)
      return;
    std::atomic_ref(slot.use).store(Slot::Use::Draining, std::memory_order_relaxed);
    const bool mayRunElsewhere = expected == Slot::Use::Draining;
    if (isRunningHere(slot) || (mayRunElsewhere && runsElsewhere(slot)) || slot.suspended != 0)
      return;
    spec = slot.spec;
    freeSlot(slot);
  }
  platform::noteAcquire(&slot.members);
  if (spec.release)
    spec.release(spec.data);
}

void releaseDrained() {
  for (Slot *slot : slotsEverUsed())
    if (std::atomic_ref(slot->use).load(std::memory_order_relaxed) == Slot::Use::Draining)
      releaseIfIdle(*slot, Slot::Use::Draining);
}

bool isWellFormed(const weft_advice_spec &spec, Message &error) {
  if (!spec.pointcut)
    return error.fail("advice needs a pointcut");
  if (spec.object_count != 0 && !spec.objects)
    return error.fail("the advice has an object_count, but its objects are null");
  if (spec.exception && (spec.flags & WEFT_OUTERMOST))
    return error.fail("advice on exceptions cannot be limited to outermost calls; use `not_under`");
  if (spec.exception && isOnObjects(spec))
    return error.fail("advice on exceptions cannot be limited to an object; use `under`");
  if (spec.instead
          ? spec.before || spec.after
          : !spec.before && !spec.after && !spec.exception && !spec.note && !spec.stack_changed)
    return error.fail("advice needs either `instead`, or one or both of `before` and `after`");
  if ((spec.flags & WEFT_REENTRANT) && (spec.instead || spec.release))
    return error.fail(
        "reentrant advice is not waited for, so it can have no `instead` or `release`");
  if ((spec.flags & WEFT_THIS_THREAD) && !ownMarks())
    return error.fail("this thread cannot run advice");
  return true;
}

bool addWatcher(Slot *&watcher, const weft_advice_spec &spec, const char *pointcut,
                Message &error) {
  if (!(watcher = takeSlot(spec, {}, error)))
    return false;
  watchForItself(*watcher);
  return selectEverywhere(*watcher, pointcut, error);
}

bool addNestingWatchers(Slot &slot, const weft_advice_spec &spec, Message &error) {
  if (spec.not_under && !addWatcher(slot.notUnder, watcherFor(slot), spec.not_under, error))
    return false;
  weft_advice_spec same = watcherFor(slot);
  same.flags = (same.flags & WEFT_THIS_THREAD) | WEFT_ALLOW_UNMATCHED | WEFT_PASS_OVER_UNFIT;
  same.objects = slot.objects.data();
  same.object_count = slot.objects.size();
  same.target = spec.target;
  return !(spec.flags & WEFT_OUTERMOST) || addWatcher(slot.outermost, same, spec.pointcut, error);
}

// A slot that could be armed only in part comes back withdrawn.
Slot *attachLocked(const weft_advice_spec &spec, AdviceExtras extras, Message &error) {
  if (spec.under || spec.not_under || (spec.flags & WEFT_OUTERMOST))
    extras.shortcut = spec.under ? Route::IfInside : Route::Advice;
  Slot *const slot = takeSlot(spec, extras, error);
  if (!slot)
    return nullptr;
  if (spec.under)
    slot->under = takeSlot(watcherFor(*slot), {}, error);
  if ((spec.under && !(slot->under && selectEverywhere(*slot->under, spec.under, error))) ||
      !selectEverywhere(*slot, spec.pointcut, error) || !addNestingWatchers(*slot, spec, error)) {
    freeSlot(*slot);
    return nullptr;
  }
  const auto isPublished = [&](Slot *each) { return !each || publish(*each, error); };
  if (!std::ranges::all_of(slot->watchers(), isPublished) || !publish(*slot, error))
    withdraw(*slot);
  return slot;
}

bool followCalls(Message &error) {
  if (!callFollower)
    callFollower = attachLocked(callFollowingAdvice(), {}, error);
  return callFollower && callFollower->since != Detached;
}

bool adviseLoadedBinary(const Binary &binary, bool hasStarted, Message &error) {
  if (!attached->empty())
    watchCallsOfAllBinaries();
  bool fits = true;
  for (Slot *slot : *attached) {
    std::size_t first = slot->members.size();
    Message problem;
    const bool selected = selectMembers(*slot, binary, problem);
    first = dropCoveredJoinPoints(*slot, first);
    if (hasStarted)
      reportGaps(*slot);
    if (!armMembersFrom(*slot, first, problem) || !selected) {
      if (std::exchange(fits, false))
        error = problem;
    }
  }
  return fits;
}

// In a forked child. Each slot's `since` tells whether it was attached, and the rest follows from that.
void repairAdvice() {
  abandon(*attached);
  for (Slot *slot : slotsEverUsed()) {
    abandon(slot->members);
    abandon(slot->coverage);
    if (slot->since != Detached)
      attached->push(slot);
    else
      abandon(slot->pointcut);
  }
  std::ranges::sort(*attached, {}, [](const Slot *slot) { return slot->since.load(); });
  setActive();
  // The parent has reported whatever does not fit.
  Message ignored;
  for (const Binary &binary : loadedBinaries())
    adviseLoadedBinary(binary, /*hasStarted=*/false, ignored);
}

} // namespace

void wakeAdvice() {
  static constinit std::atomic<bool> isFirst = true;
  hookFork();
  if (isFirst.exchange(false))
    afterEveryFork(keepMarksAfterFork);
  wakeRegistry(repairAdvice);
}

std::span<Slot *const> slotsEverUsed() {
  return {slots, slotCount.load(std::memory_order_acquire)};
}

Slot *attach(const weft_advice_spec &spec, const AdviceExtras &extras, Message &error) {
  wakeAdvice();
  if (!isWellFormed(spec, error))
    return nullptr;
  releaseDrained();
  Slot *slot;
  {
    const RuntimeScope scope;
    const Lock lock(registryMutex());
    const bool isReady = !(spec.flags & WEFT_NEEDS_CALLER) || followCalls(error);
    slot = isReady ? attachLocked(spec, extras, error) : nullptr;
    stopFollowingIfUnneeded();
  }
  if (!slot || slot->since != Detached)
    return slot;
  slot->spec.release = nullptr;
  detach(*slot);
  return nullptr;
}

bool wouldAttach(const weft_advice_spec &spec, Message &error) {
  const Lock lock(registryMutex());
  Slot advised{.spec = spec};
  Slot watcher{.spec = watcherFor(advised)};
  return (!spec.under || selectEverywhere(watcher, spec.under, error)) &&
         selectEverywhere(advised, spec.pointcut, error);
}

void detach(Slot &slot) {
  {
    const RuntimeScope scope;
    const Lock lock(registryMutex());
    withdraw(slot);
    stopFollowingIfUnneeded();
  }
  awaitOtherThreads(slot);
  releaseIfIdle(slot, Slot::Use::Taken);
  releaseDrained();
}

void makeAdviceLasting() {
  for (Slot *slot : *attached)
    slot->lasting = true;
}

void setActive() {
  const auto isAsleep = [](const Slot *slot) { return slot->extras.sleeps && !slot->engaged; };
  // Each has its watcher attached too.
  const std::size_t asleep = 2 * std::ranges::count_if(*attached, isAsleep);
  std::atomic_ref(__weft_active)
      .store(attached->size() > asleep || anyStackWasSwitched() ? 1 : 0, std::memory_order_relaxed);
}

bool adviseBinary(const Binary &binary, bool hasStarted, Message &error) {
  forgetEarlierLoad(binary);
  return adviseLoadedBinary(binary, hasStarted, error);
}

// This may be dlclose, or exit with other threads still running. So advice stays armed, unless its
// slot could be reused for other advice while the sites live on.
void forgetBinary(const Binary &binary) {
  for (Slot *slot : *attached) {
    reportGaps(*slot);
    const auto isThere = [&](const Site *site) { return binary.holds(site); };
    slot->coverage.notes.eraseIf(isThere);
    Array<const Site *> &members = slot->members;
    // Each binary's members were added together, and the latest binary is usually the first to go.
    const auto none = std::reverse_iterator(members.begin());
    const auto last = std::find_if(std::reverse_iterator(members.end()), none, isThere);
    const Site **const gone = std::find_if_not(last, none, isThere).base();
    const Site **const rest = last.base();
    if (!slot->lasting && !slot->isReentrant())
      disarm(*slot, {gone, rest});
    members.erase(gone, rest);
    slot->coverage.membersChecked = members.size();
  }
}

void reportUnmatchedTerms() {
  const auto reports = [](const Slot *slot) { return slot->spec.flags & WEFT_REPORT_UNMATCHED; };
  if (std::ranges::any_of(*attached, reports) && !hasLoadedWovenFunctions())
    return report(Message().add("no function of %s is woven, so there was nothing to hook; check "
                                "its --weft-scope with -Rpass-missed=weft",
                                programPath()));
  for (const Slot *slot : *attached) {
    if (reports(slot))
      describeUnmatched(slot->pointcut, [](const Message &text, void *) { report(text); }, nullptr);
    if (const Pointcut *const slowIn = slot->extras.slowIn) {
      const auto emit = [](const Message &text, void * /*unused*/) {
        report(Message().add("slow-in, among the aspect's own functions: %s", text.text()));
      };
      describeUnmatched(*slowIn, emit, nullptr);
    }
    if (const ValueOptions *const values = slot->extras.values) {
      values->reportProblem();
      const auto emit = [](const Message &text, void * /*unused*/) {
        report(Message().add("values, among the aspect's own functions: %s", text.text()));
      };
      describeUnmatched(values->pointcut(), emit, nullptr);
    }
  }
}

} // namespace weft
