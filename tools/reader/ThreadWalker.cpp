#include "tools/reader/ThreadWalker.h"

namespace weft::reader {
namespace {

std::uint64_t startOfLastCalls(const ThreadSource &source, const Selection &selection) {
  const std::vector<ChunkEntry> &chunks = source.record->chunks;
  const Clock &clock = source.recording->clock;
  // A fiber may have been suspended at any time. The first chunk is read in any case.
  if (selection.lastCalls == Selection::Unlimited ||
      std::any_of(chunks.begin() + 1, chunks.end(), std::mem_fn(&ChunkEntry::switchesStacks)))
    return 0;
  std::uint64_t calls = 0;
  for (std::size_t index = chunks.size() - 1; index > 0; --index) {
    if (clock.ns(chunks[index].lastTick) > selection.toNs)
      continue;
    calls += chunks[index].calls;
    if (calls >= selection.lastCalls)
      return std::min(clock.ns(std::min(chunks[index].firstTick, chunks.back().firstTick)),
                      selection.toNs);
  }
  return 0;
}

CallStack::Moment momentOf(const Event &event, const std::string_view *data) {
  return {event.time, event.estimated, event.hasData ? *data : std::string_view()};
}

// When the calls that the chunk lists as open began, in order.
std::vector<std::uint64_t> startsOfOpenCalls(const File &file, const ChunkEntry &entry) {
  const std::vector<std::uint64_t> numbers = peekColumn(file, entry, format::OpenCalls);
  std::vector<std::uint64_t> ticks;
  for (std::size_t age = 1; age < numbers.size(); age += 2)
    ticks.push_back(entry.firstTick - numbers[age]);
  std::ranges::sort(ticks);
  return ticks;
}

} // namespace

ThreadPlan::ThreadPlan(const TraceData &trace, const Thread &thread, const Selection &selection)
    : thread(&thread), source(&trace.sources.at(thread.index)),
      fromNs(std::max(selection.fromNs, startOfLastCalls(*source, selection))) {
  const std::vector<ChunkEntry> &all = source->record->chunks;
  const Clock &clock = source->recording->clock;
  if (!selection.includes(thread) || fromNs > selection.toNs ||
      fromNs > (thread.ended ? thread.endNs : thread.process->endNs))
    return;

  std::size_t first = 0;
  while (first + 1 < all.size() && clock.ns(all[first].lastTick) < fromNs)
    ++first;
  std::vector<std::uint64_t> starts;
  for (; first > 0; --first) {
    starts = startsOfOpenCalls(source->recording->file, all[first]);
    if (starts.size() >= all[first].depth)
      break;
  }
  // Of the earlier chunks, the first tells which calls were inherited, and some have the arguments
  // of calls that are still open.
  for (std::size_t index = 0; index < first; ++index) {
    const auto start = std::ranges::lower_bound(starts, all[index].firstTick);
    if (index == 0 ||
        (all[index].hasData && start != starts.end() && *start <= all[index + 1].firstTick))
      chunks.push_back(&all[index]);
  }
  for (std::size_t index = first; index < all.size(); ++index)
    if (index == first || clock.ns(all[index].firstTick) <= selection.toNs)
      chunks.push_back(&all[index]);
}

ThreadWalker::ThreadWalker(TraceData &trace, const ThreadPlan &plan, const Selection &selection,
                           Visitor &visitor)
    : trace_(trace), plan_(plan), toNs_(selection.toNs), minNs_(selection.minNs),
      functions_(trace.functions.functions().data()), visitor_(visitor),
      player_(dynamic_cast<EventPlayer *>(&visitor)),
      stack_(selection, *functions_, visitor, plan.thread->process->hookNs) {
  visitor_.beginThread(*plan_.thread);
}

void ThreadWalker::begin(const ChunkEntry &entry, const DecodedChunk *chunk) {
  chunk_ = nullptr;
  if (!chunk)
    return trace_.problems.add(damagedChunkProblem(plan_.source->recording->file, entry.place));
  const format::ChunkHeader &header = chunk->header;
  if (pastRange_ || (lastSequence_ && header.sequence <= *lastSequence_))
    return;
  if (!lastSequence_ && plan_.thread->process->isRing && &entry == &plan_.source->record->chunks[0])
    openWindowAt(*chunk);
  if (!lastSequence_ || header.sequence != *lastSequence_ + 1 ||
      header.depth != unlistedDepth_ + stack_.size() || chunk->openCalls.size() > stack_.size())
    joinOpenCalls(*chunk);
  const bool isFirst = !lastSequence_;
  lastSequence_ = header.sequence;
  chunk_ = pastRange_ ? nullptr : chunk;
  next_ = chunk->events.begin();
  eventsToChunkEnd_ += chunk->events.end() - next_;
  nextPlace_ = chunk->places.data();
  nextAttachment_ = chunk->attachments.data();
  if (isFirst && chunk_ && plan_.thread->process->isRing && header.depth == 0)
    openWindow();
}

// A ring whose older part was compressed may start with any chunk.
void ThreadWalker::openWindowAt(const DecodedChunk &chunk) {
  if (chunk.openCalls.empty() || !reach(std::max(nowNs_, chunk.firstTime)))
    return;
  for (const DecodedChunk::OpenCall &call : chunk.openCalls)
    stack_.enterBeforeWindow(calleeOf(call.function), call.start, nowNs_,
                             /*inherited=*/call.start <= plan_.thread->process->startNs);
  unlistedDepth_ = chunk.header.depth - stack_.size();
}

// A thread in a ring starts by resuming its open calls, at their real starts. What they did from then
// until the first reading is not known, so that time is nobody's own.
void ThreadWalker::openWindow() {
  const Event *const end = chunk_->events.end();
  const Event *const after = std::find_if(next_, end, [](const Event &event) {
    return event.kind != EventKind::Resume || event.hasData;
  });
  if (after == next_)
    return;
  const Process &process = *plan_.thread->process;
  const Event *const reading = std::find_if_not(after, end, std::mem_fn(&Event::estimated));
  if (!reach(std::max(nowNs_, reading != end ? reading->time : after[-1].time)))
    return;
  for (; next_ != after; ++next_, ++nextPlace_)
    stack_.enterBeforeWindow(calleeOf(next_->function), next_->time, nowNs_,
                             /*inherited=*/next_->time <= process.startNs);
}

// Makes the stack what the chunk says it is, keeping the calls that have been open all along.
void ThreadWalker::joinOpenCalls(const DecodedChunk &chunk) {
  const std::vector<DecodedChunk::OpenCall> &listed = chunk.openCalls;
  const std::uint64_t firstLevel = chunk.header.depth - listed.size();
  std::size_t kept =
      std::min<std::uint64_t>(stack_.size(), firstLevel - std::min(firstLevel, unlistedDepth_));
  std::size_t matched = 0;
  if (unlistedDepth_ + kept == firstLevel)
    for (; kept < stack_.size() && matched < listed.size(); ++kept, ++matched)
      if (stack_[kept].function != calleeOf(listed[matched].function).function ||
          listed[matched].start > nowNs_)
        break;
  while (stack_.size() > kept)
    stack_.leave(Exit::Open, {nowNs_});
  if (lastSequence_ && chunk.header.sequence != *lastSequence_ + 1) {
    skippedChunks_ |= !stack_.started();
    stack_.gap(nowNs_);
  }

  // Calls that began in chunks that were skipped on purpose still count.
  const bool skipped = skippedChunks_ && !stack_.started();
  for (; matched < listed.size(); ++matched) {
    const std::uint64_t ns = std::max(nowNs_, skipped ? listed[matched].start : chunk.firstTime);
    if (!reach(ns))
      return;
    stack_.enterMidway(calleeOf(listed[matched].function), {ns}, !skipped);
  }
  unlistedDepth_ = chunk.header.depth - stack_.size();
}

CallStack::Callee ThreadWalker::calleeOf(std::uint32_t reference) const {
  if (reference < SiteReference)
    return {&functions_[reference], nullptr};
  const Site &site = trace_.functions.sites()[reference - SiteReference];
  return {&functions_[site.function], site.facts.signature};
}

inline void ThreadWalker::reachEvent(const Event *event) {
  stack_.reachEvent(eventsToChunkEnd_ - (chunk_->events.end() - event));
}

// Moves the time on. False if that leaves the range.
bool ThreadWalker::reach(std::uint64_t ns) {
  if (!stack_.started() && ns >= plan_.fromNs)
    stack_.start(plan_.fromNs);
  pastRange_ |= ns > toNs_;
  nowNs_ = std::min(ns, toNs_);
  return !pastRange_;
}

bool ThreadWalker::play(std::size_t maxEvents) {
  if (!chunk_)
    return false;
  const Event *const end = next_ + std::min<std::size_t>(maxEvents, chunk_->events.end() - next_);
  const bool inRange = chunk_->lastTime <= toNs_;
  while (next_ != end && !pastRange_) {
    if (inRange && stack_.started() && next_->time >= nowNs_) {
      const Event *const first = next_;
      if (stack_.visitsAll() && !next_->hasData)
        next_ = playPlain(next_, end);
      else if (stack_.isFiltered())
        next_ = playFiltered(next_, end);
      if (next_ != first) {
        nowNs_ = next_[-1].time;
        reachEvent(next_ - 1);
      }
    }
    if (next_ != end)
      playEvent(*next_++);
  }
  if (next_ != chunk_->events.end() && !pastRange_)
    return true;
  if (!pastRange_ && (chunk_->header.flags & format::ThreadEnded) &&
      reach(std::max(nowNs_, chunk_->lastTime))) {
    stack_.finish(Exit::Jump, nowNs_);
    unlistedDepth_ = 0;
  }
  chunk_ = nullptr;
  return false;
}

// Returns the first event that needs more thought.
const Event *ThreadWalker::playPlain(const Event *next, const Event *end) {
  reachEvent(next);
  const PlainEvents events{stack_, functions_, next, end};
  return player_ ? player_->play(events) : events.playTo(visitor_);
}

// The same under a filter, which most calls may well fail. So entries are held back while they
// might, and a call that ends without having mattered never reaches the stack.
const Event *ThreadWalker::playFiltered(const Event *next, const Event *end) {
  for (; next != end; nextAttachment_ += next++->hasData) {
    if (next->kind == EventKind::Enter) {
      const CallStack::Callee callee = calleeOf(next->function);
      if (minNs_ != 0 || stack_.passesOver(*callee.function)) {
        held_.push_back({next, nextAttachment_});
        continue;
      }
      enterHeld();
      reachEvent(next);
      stack_.enter(callee, momentOf(*next, nextAttachment_));
    } else if (next->kind != EventKind::Return) {
      break;
    } else if (!held_.empty() && (minNs_ == 0 || next->time - held_.back().event->time < minNs_)) {
      held_.pop_back();
    } else {
      enterHeld();
      reachEvent(next);
      stack_.leave(Exit::Return, momentOf(*next, nextAttachment_));
    }
  }
  enterHeld();
  return next;
}

inline void ThreadWalker::enterHeld() {
  for (const auto &[event, data] : held_) {
    reachEvent(event);
    stack_.enter(calleeOf(event->function), momentOf(*event, data));
  }
  held_.clear();
}

void ThreadWalker::playEvent(const Event &event) {
  if (!reach(std::max(nowNs_, event.time)))
    return;
  reachEvent(&event);
  const CallStack::Moment moment{nowNs_, event.estimated,
                                 event.hasData ? *nextAttachment_++ : std::string_view()};
  const auto nextPosition = [&] { return *nextPlace_++ >> 2; };
  switch (event.kind) {
  case EventKind::Enter:
    return stack_.enter(calleeOf(event.function), moment);
  case EventKind::Return:
  case EventKind::Throw:
  case EventKind::Jump:
    return stack_.leave(static_cast<Exit>(event.kind), moment);
  case EventKind::Suspend:
    return stack_.suspend(nextPosition(), moment);
  case EventKind::Resume:
    if (!stack_.resume(*calleeOf(event.function).function, nextPosition(), moment))
      stack_.enterMidway(calleeOf(event.function), moment, /*inherited=*/!skippedChunks_);
    return;
  case EventKind::Note:
    return stack_.note(moment);
  }
}

bool ThreadWalker::finish() {
  reach(std::max(nowNs_, plan_.thread->process->endNs));
  stack_.finish(Exit::Open, nowNs_);
  visitor_.endThread(*plan_.thread);
  return stack_.visited();
}

} // namespace weft::reader
