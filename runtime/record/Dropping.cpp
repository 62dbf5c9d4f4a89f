#include "runtime/record/Dropping.h"

#include "runtime/advice/Under.h"
#include "runtime/core/Arming.h"
#include "runtime/record/Budget.h"
#include "runtime/record/DropTable.h"
#include "runtime/record/Lookout.h"
#include "runtime/record/Timing.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Report.h"

namespace weft::dropping {
namespace {

using Function = Budget::Function;

// HookCost is measured with warm caches. Among a program's own work a hook takes longer, and slows
// that work too. bench/production.py checks this.
constexpr float CostInPractice = 2;
// The rest of the budget is for what is not counted: the gates, and starting and ending the trace.
constexpr double SpentShare = 0.75;
// Reviews and the writer are timed. Until they have seen this many slots, a guess counts for more.
constexpr double GuessedSlots = 8192, GuessedSlotNs = 10;
// A thread that records little still looks this often whether there is room for a trial.
constexpr std::uint64_t ReviewPeriodNs = 20'000'000;
constexpr std::size_t LeastReviewSlots = 512;

// The registry's lock guards these. A forked child keeps the first three.
constinit std::atomic<Slot *> advice;
constinit double share;
constinit const char *shareText;

bool isPinned(const Site &site) {
  return stateOf(site).tracesValues() || hasSlot(site, advice.load()->under) ||
         (traceTiming.slowIn &&
          traceTiming.slowIn.load()->matches(findBinary(site)->subjectOf(site)));
}

class Reviewer {
public:
  explicit Reviewer(Recording &trace) : trace_(trace) { budget_.add(0, Function::Pinned); }

  bool serves(const Recording &trace) const { return &trace == &trace_; }
  const Budget &budget() const { return budget_; }

  bool hasDropped(std::uint32_t id) const {
    return id < indexes_.size() && indexes_[id] != None &&
           budget_.functions()[indexes_[id]].state == Function::Dropped;
  }

  // In a forked child, whose gates are as its parent left them.
  void adoptDrops() {
    for (const Site *site : advice.load()->members)
      if (SiteState &state = stateOf(*site); state.isDropped) {
        indexOf(state.id);
        trace_.drops.drop(state.id, 0, {trace_.process.start.ticks, 0});
      }
  }

  void chargeEvents(std::span<const RawSlot> events, std::uint64_t tick, std::uint64_t endTick,
                    float captureNs);

  // What a slot costs once it has been written.
  float slotNs() const { return static_cast<float>(handlingNs_ / handledSlots_); }
  void noteHandling(std::size_t slots, std::uint64_t reviewNs) {
    const std::uint32_t before = std::exchange(writerUs_, trace_.link.channel()->workUs);
    handlingNs_ += static_cast<double>(reviewNs) + 1e3 * (writerUs_ - before);
    handledSlots_ += static_cast<double>(slots);
  }

  void chargeUnrecorded(const UnrecordedCalls &unrecorded) {
    if (const std::uint32_t index = indexOf(unrecorded.function); index != None)
      budget_.chargeUnrecorded(index, unrecorded.calls, unrecorded.nsEach);
  }

  void chargeUpkeep(std::uint64_t ns) { budget_.chargeUpkeep(static_cast<double>(ns)); }

  // True if anything has changed.
  bool settle(std::uint64_t ranNs, const format::ClockSample &now) {
    const Budget::Verdict &verdict = budget_.settle(static_cast<double>(ranNs), now.monotonicNs);
    drop(verdict.drop.span(), now);
    const auto isLookout = [&](std::uint32_t index) {
      return budget_.functions()[index].id == lookout::current();
    };
    if (verdict.lookout)
      lookout::moveTo(verdict.lookout->id);
    else if (std::ranges::any_of(verdict.drop, isLookout) ||
             std::ranges::any_of(verdict.restore, isLookout))
      lookout::moveTo(0);
    restore(verdict.restore.span(), now);
    if (verdict.culprit && !std::exchange(hasBlamed_, true))
      blame(*verdict.culprit);
    return !verdict.drop.empty() || !verdict.restore.empty();
  }

private:
  static constexpr std::uint32_t None = UINT32_MAX;
  // The index that is charged for marks, exceptions, jumps and switches of stacks.
  static constexpr std::uint32_t OtherEvents = 0;

  struct OpenCall {
    std::uint64_t identity, startTick;
    std::uint32_t index;
  };

  // In the budget's functions.
  std::uint32_t indexOf(std::uint32_t id) {
    return id < indexes_.size() && indexes_[id] != None ? indexes_[id] : addFunction(id);
  }
  [[gnu::noinline]] std::uint32_t addFunction(std::uint32_t id);
  void drop(std::span<const std::uint32_t> indexes, const format::ClockSample &now);
  void restore(std::span<const std::uint32_t> indexes, const format::ClockSample &now);
  static void blame(const Function &culprit);

  Recording &trace_;
  Budget budget_{SpentShare * share, passedCallNs(), platform::monotonicNs()};
  Array<std::uint32_t> indexes_; // by id
  Array<OpenCall> open_;
  Array<const Site *> sites_;
  double handledSlots_ = GuessedSlots, handlingNs_ = GuessedSlots * GuessedSlotNs;
  std::uint32_t writerUs_ = trace_.link.channel()->workUs;
  bool hasBlamed_ = false;
};

constinit Reviewer *reviewer;

std::uint32_t Reviewer::addFunction(std::uint32_t id) {
  const Site *const site = loadedSite(id);
  while (site && indexes_.size() <= id && indexes_.push(None)) {
  }
  if (!site || indexes_.size() <= id ||
      !budget_.add(id, stateOf(*site).isDropped ? Function::Dropped
                       : isPinned(*site)        ? Function::Pinned
                                                : Function::Kept))
    return None;
  return indexes_[id] = static_cast<std::uint32_t>(budget_.functions().size() - 1);
}

// Lengths serve only to rank functions, so they are cut to the events at hand.
void Reviewer::chargeEvents(std::span<const RawSlot> events, std::uint64_t tick,
                            std::uint64_t endTick, float captureNs) {
  const float eventNs = untimedCallNs() / 2 + slotNs();
  const float readingNs = CostInPractice * traceTiming.hookCost.readingNs + slotNs();
  const auto isPayload = [](RawSlot slot) { return slot.kind() == RawKind::Payload; };
  const auto payloadSlots = captureNs > 0 ? std::ranges::count_if(events, isPayload) : 0;
  const float payloadNs =
      slotNs() + captureNs / static_cast<float>(std::max<std::ptrdiff_t>(payloadSlots, 1));
  const std::uint64_t firstTick = tick;
  open_.clear();
  for (const RawSlot *next = events.data(), *const end = next + events.size(); next != end;) {
    const RawEvent event = takeEvent(next, end);
    tick = std::max(tick, event.ticks);
    float costNs = eventNs + (event.ticks ? readingNs : 0);
    for (; next != end && isPayload(*next); ++next)
      costNs += next->payload().empty() ? 0 : payloadNs;
    if (event.kind() < RawKind::Enter || event.kind() > RawKind::Cancel) {
      budget_.charge(OtherEvents, 0, costNs, 0);
      continue;
    }
    const std::uint32_t index = indexOf(event.function());
    if (index == None)
      continue;
    const std::uint64_t identity = event.what & ~std::uint64_t{15};
    if (event.kind() == RawKind::Enter) {
      open_.push({identity, tick, index});
      budget_.charge(index, 1, costNs, 0);
      continue;
    }
    std::uint64_t startTick = firstTick;
    // Those that lie below it were left by a jump.
    for (; !open_.empty() && open_.back().identity <= identity; open_.pop())
      startTick = open_.back().startTick;
    budget_.charge(index, 0, costNs, static_cast<float>(tick - startTick));
  }
  for (const OpenCall &call : open_)
    budget_.charge(call.index, 0, 0, static_cast<float>(std::max(tick, endTick) - call.startTick));
}

void Reviewer::drop(std::span<const std::uint32_t> indexes, const format::ClockSample &now) {
  sites_.clear();
  for (const std::uint32_t index : indexes) {
    const Function &function = budget_.functions()[index];
    const Site *const site = loadedSite(function.id);
    if (site && hasSlot(*site, advice) && sites_.push(site))
      stateOf(*site).isDropped = true;
    if (!site || stateOf(*site).isDropped)
      trace_.drops.drop(function.id, function.allCalls, now);
  }
  // Each binary's gates are then switched together.
  std::ranges::sort(sites_);
  disarm(*advice, sites_.span());
}

void Reviewer::restore(std::span<const std::uint32_t> indexes, const format::ClockSample &now) {
  sites_.clear();
  for (const std::uint32_t index : indexes) {
    const std::uint32_t id = budget_.functions()[index].id;
    if (const Site *const site = loadedSite(id);
        site && stateOf(*site).isDropped && sites_.push(site))
      stateOf(*site).isDropped = false;
    trace_.drops.restore(id, now);
  }
  std::ranges::sort(sites_);
  if (Message error; !sites_.empty() && !armWhereNeeded(*advice, sites_.span(), error))
    report(error);
}

void Reviewer::blame(const Function &culprit) {
  const Site *const site = loadedSite(culprit.id);
  if (culprit.id == 0)
    return report(Message().add("overhead=%s cannot be met: the program's marks, exceptions, jumps "
                                "and fiber switches cost too much to record, and are never dropped",
                                shareText));
  report(Message().add("overhead=%s cannot be met: %s costs too much to record, and is never "
                       "dropped because values=, under= or slow-in= names it",
                       shareText, site ? site->facts().name : "a function"));
}

void reviewLocked(Recording &trace, ThreadLog &log, const UnrecordedCalls &unrecorded,
                  std::uint64_t cpuNs, const format::ClockSample &now) {
  if (!reviewer || !reviewer->serves(trace)) {
    // A parent's may have been in the middle of a change, so it is left as it is.
    if (!(reviewer = create<Reviewer>(trace)))
      return;
    reviewer->adoptDrops();
  }
  const Review &last = log.review;
  std::span<const RawSlot> events = log.currentEvents();
  events = events.subspan(std::min(last.slots, events.size()));
  reviewer->chargeEvents(events, last.clock.ticks, now.ticks,
                         static_cast<float>(nsFor(last.captureTicks)));
  if (unrecorded.calls != 0)
    reviewer->chargeUnrecorded(unrecorded);
  const std::uint64_t chargedNs = platform::threadCpuNs();
  if (!events.empty())
    reviewer->noteHandling(events.size(), chargedNs - cpuNs);
  if (reviewer->settle(cpuNs - last.cpuNs, now))
    reviewer->chargeUpkeep(platform::threadCpuNs() - chargedNs);

  const double slotNs = timedCallNs() / 4 + reviewer->slotNs();
  const auto affordable = static_cast<std::size_t>(reviewer->budget().creditNs() / slotNs);
  log.review.room = std::min(log.review.room, std::max(affordable, LeastReviewSlots));
  log.reviewDue = reviewer->budget().hasDropped() || lookout::current()
                      ? now.ticks + ticksFor(ReviewPeriodNs)
                      : NoReview;
}

} // namespace

void begin(Slot &traceAdvice, double givenShare, const char *text) {
  lookout::attachAdvice();
  const Lock lock(registryMutex());
  share = givenShare;
  shareText = text;
  advice = &traceAdvice;
}

void end() {
  lookout::detachAdvice();
  const Lock lock(registryMutex());
  const Slot *const ending = advice.exchange(nullptr);
  Recording *const trace = recording;
  const format::ClockSample now = sampleClock();
  for (const Site *site : ending ? ending->members.span() : std::span<const Site *>())
    if (SiteState &state = stateOf(*site); state.isDropped) {
      state.isDropped = false;
      if (trace)
        trace->drops.restore(state.id, now);
    }
  if (Reviewer *const last = std::exchange(reviewer, nullptr);
      last && trace && last->serves(*trace))
    destroy(last);
}

void keepDropped(std::span<const Site *const> sites) {
  const Recording *const trace = recording;
  if (reviewer && trace && reviewer->serves(*trace))
    for (const Site *site : sites)
      stateOf(*site).isDropped = reviewer->hasDropped(stateOf(*site).id);
}

bool isOn() { return advice.load(std::memory_order_relaxed) != nullptr; }

float timedCallNs() {
  return untimedCallNs() + CostInPractice * 2 * traceTiming.hookCost.readingNs;
}
float passedCallNs() { return traceTiming.hookCost.callNs / 2; }
float untimedCallNs() { return CostInPractice * traceTiming.hookCost.callNs; }

void review(Recording &trace, ThreadLog &log, const UnrecordedCalls &unrecorded) {
  log.reviewDue = NoReview;
  if (!isOn()) {
    log.review = {.room = RawBuffer::Capacity};
    return;
  }
  const format::ClockSample now = sampleClock();
  const std::uint64_t cpuNs = platform::threadCpuNs();
  // A thread starts with little room, so that even one that ends soon is reviewed.
  log.review.room = std::min(2 * log.review.room, RawBuffer::Capacity);
  if (log.review.cpuNs == 0)
    log.review = {.slots = log.currentEvents().size(), .clock = now, .cpuNs = cpuNs};
  if (registryMutex().tryLock()) {
    if (isOn())
      reviewLocked(trace, log, unrecorded, cpuNs, now);
    registryMutex().unlock();
  } else {
    log.reviewDue = now.ticks + ticksFor(ReviewPeriodNs);
  }
  log.review = {
      .slots = log.currentEvents().size(), .room = log.review.room, .clock = now, .cpuNs = cpuNs};
}

} // namespace weft::dropping
