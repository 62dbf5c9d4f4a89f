// The two ways to go through a trace: all at once, or one thread step by step.
#include "tools/reader/ChunkQueue.h"
#include "tools/reader/ThreadWalker.h"

namespace weft::reader {
namespace {

void checkSets(const Selection &selection, const TraceData &trace) {
  for (const auto *set : {&selection.only, &selection.drop, &selection.hide, &selection.pathsTo})
    if (set->has_value() && (*set)->range() != trace.functions.functions().size())
      throw Error("a selection's function set is not from this trace; make it with Trace::match");
}

} // namespace

std::string_view exitName(Exit exit) {
  constexpr std::string_view names[] = {"return", "throw", "jump", "open", "suspended"};
  return names[static_cast<int>(exit)];
}

bool Selection::includes(const Thread &thread) const {
  return tids.empty() || std::ranges::find(tids, thread.tid) != tids.end();
}

bool Trace::walk(const Selection &selection, Visitor &visitor, const Progress &progress) const {
  checkSets(selection, *data_);
  std::vector<ThreadPlan> plans;
  std::vector<ChunkQueue::Job> jobs;
  for (const Thread &thread : data_->threads) {
    const ThreadPlan &plan = plans.emplace_back(*data_, thread, selection);
    for (const ChunkEntry *entry : plan.chunks)
      jobs.push_back({plan.source, entry});
  }

  const auto total = static_cast<double>(jobs.size());
  bool visited = false;
  ChunkQueue queue(std::move(jobs));
  for (const ThreadPlan &plan : plans) {
    if (plan.chunks.empty())
      continue;
    ThreadWalker walker(*data_, plan, selection, visitor);
    for (const ChunkEntry *entry : plan.chunks) {
      walker.begin(*entry, queue.next());
      walker.play(SIZE_MAX);
      if (progress)
        progress(1 / total);
    }
    visited |= walker.finish();
  }
  return visited;
}

struct ThreadCursor::State {
  ThreadPlan plan;
  Progress progress;
  double shareOfChunk;
  std::optional<ThreadWalker> walker;
  DecodedChunk chunk;
  std::size_t nextChunk = 0;
  bool playing = false;
};

ThreadCursor::ThreadCursor(const Trace &trace, const Thread &thread, const Selection &selection,
                           Visitor &visitor, Progress progress)
    : state_(new State{ThreadPlan(*trace.data_, thread, selection), std::move(progress),
                       1 / static_cast<double>(trace.data_->chunks)}) {
  checkSets(selection, *trace.data_);
  if (!state_->plan.chunks.empty())
    state_->walker.emplace(*trace.data_, state_->plan, selection, visitor);
}

ThreadCursor::~ThreadCursor() = default;

bool ThreadCursor::advance() {
  auto &[plan, progress, shareOfChunk, walker, chunk, nextChunk, playing] = *state_;
  if (!walker)
    return false;
  if (!playing && nextChunk == plan.chunks.size()) {
    walker->finish();
    walker.reset();
    return false;
  }
  if (!playing) {
    const ChunkEntry &entry = *plan.chunks[nextChunk++];
    walker->begin(entry, plan.source->decode(entry, chunk) ? &chunk : nullptr);
    if (progress)
      progress(shareOfChunk);
  }
  constexpr std::size_t EventsAtOnce = 256;
  playing = walker->play(EventsAtOnce);
  return true;
}

} // namespace weft::reader
