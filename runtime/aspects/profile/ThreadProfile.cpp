#include "runtime/aspects/profile/ThreadProfile.h"

#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {

using format::RawEvent;
using format::RawKind;

template <class Visit> void ThreadProfile::forEachTally(Visit visit) {
  for (Page *page : pages_)
    if (page)
      std::ranges::for_each(page->tallies, visit);
}

void ThreadProfile::adopt(const ProfileClock &clock) {
  clock_ = clock;
  emptyBatch();
  const Lock lock(mutex_);
  while (!open_.empty())
    close();
  stack_ = {};
}

// The child reports only what it did itself.
void ThreadProfile::forked() {
  new (&mutex_) Mutex;
  emptyBatch();
  advanceTo(clock_.read());
  forEachTally([&](Tally &tally) {
    tally.totals = {.function = tally.totals.function};
    tally.openedAt = now_;
  });
}

bool ThreadProfile::finish(bool threadIsAlive, Array<FunctionTotals> &out) {
  const Lock lock(mutex_);
  addUpBatch();
  isFinished_ = true;
  if (threadIsAlive)
    advanceTo(clock_.read());
  while (!open_.empty())
    close();
  forEachTally([&](const Tally &tally) {
    if (tally.totals.calls != 0 || tally.totals.total != 0)
      out.push(tally.totals);
  });
  return !failed_ && !stack_.failed() && !open_.failed() && !out.failed();
}

void ThreadProfile::emptyBatch() {
  const std::uint64_t start = clock_.read();
  const RuntimeScope scope;
  const Lock lock(mutex_);
  if (!isFinished_)
    addUpBatch();
  std::ranges::fill(batch_, RawEvent{});
  next_ = 0;
  ticksLeftOut_ += clock_.read() - start;
}

void ThreadProfile::addUpBatch() {
  for (std::size_t index = 0; (index = addUpPlainEvents(index)) < BatchEvents; ++index) {
    const RawEvent event = batch_[index];
    if (event.kind() == RawKind::Empty)
      continue;
    advanceTo(event.ticks);
    for (const format::Step &step : stack_.apply(event, 0))
      if (step.opens())
        open(step.call.function, step.kind == format::Step::Enter);
      else
        close();
  }
}

std::size_t ThreadProfile::addUpPlainEvents(std::size_t index) {
  format::PlainSteps steps(stack_, 0);
  for (; index < BatchEvents; ++index) {
    const RawEvent event = batch_[index];
    if (event.kind() == RawKind::Enter && steps.enter(event, 0)) {
      advanceTo(event.ticks);
      open(event.function(), /*isNewCall=*/true);
    } else if (event.kind() == RawKind::Return && steps.leave(event)) {
      advanceTo(event.ticks);
      close();
    } else if (event.kind() != RawKind::Empty) {
      break;
    }
  }
  return index;
}

// An interrupted hook leaves a time that is missing or early.
inline void ThreadProfile::advanceTo(std::uint64_t ticks) {
  const std::uint64_t then = now_;
  now_ = std::max(ticks, now_ + ticksLeftOut_) - ticksLeftOut_;
  if (!open_.empty())
    open_.back()->totals.self += now_ - then;
}

inline ThreadProfile::Tally &ThreadProfile::tallyOf(std::uint32_t function) {
  const std::size_t page = function / PageFunctions;
  return page < pages_.size() && pages_[page] ? pages_[page]->tallies[function % PageFunctions]
                                              : newTally(function);
}

ThreadProfile::Tally &ThreadProfile::newTally(std::uint32_t function) {
  const std::size_t page = function / PageFunctions;
  while (pages_.size() <= page && pages_.push(nullptr)) {
  }
  if (pages_.size() <= page || !(pages_[page] = create<Page>())) {
    failed_ = true;
    return spare_;
  }
  auto id = static_cast<std::uint32_t>(page * PageFunctions);
  for (Tally &tally : pages_[page]->tallies)
    tally.totals.function = id++;
  return pages_[page]->tallies[function % PageFunctions];
}

inline void ThreadProfile::open(std::uint32_t function, bool isNewCall) {
  Tally &tally = tallyOf(function);
  tally.totals.calls += isNewCall;
  if (open_.push(&tally) && tally.openCalls++ == 0)
    tally.openedAt = now_;
}

inline void ThreadProfile::close() {
  if (open_.empty())
    return;
  Tally &tally = *open_.back();
  open_.pop();
  if (--tally.openCalls == 0)
    tally.totals.total += now_ - tally.openedAt;
}

} // namespace weft
