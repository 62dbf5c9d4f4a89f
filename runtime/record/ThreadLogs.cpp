#include "runtime/record/ThreadLogs.h"

#include "runtime/platform/Pages.h"

#include <new>

namespace weft {
namespace {

constexpr std::size_t MaxEndedRings = 16;
// More than one, so that the logs stay in proportion to the threads that live.
constexpr std::size_t LooksPerNewThread = 3;

} // namespace

ThreadLog *ThreadLogs::open() {
  const Lock lock(mutex_);
  retireEnded(std::min(live_.size(), LooksPerNewThread));
  if (!live_.reserveMore(1))
    return nullptr;
  void *const memory =
      spare_.empty() ? platform::mapPagesWipedOnFork(sizeof(ThreadLog)) : spare_.back();
  if (!memory)
    return nullptr;
  if (!spare_.empty())
    spare_.pop();
  auto *const log = new (memory) ThreadLog;
  log->identity = {.number = ++threadsSeen_, .tid = platform::threadId()};
  live_.push(log);
  ++count_;
  return log;
}

void ThreadLogs::retireEnded(std::size_t looks) {
  bool anyHasEnded = false;
  for (; looks > 0; --looks) {
    nextLook_ = nextLook_ + 1 < live_.size() ? nextLook_ + 1 : 0;
    ThreadLog &log = *live_[nextLook_];
    anyHasEnded |= log.hasEnded = !platform::threadExists(log.identity.tid);
  }
  if (anyHasEnded)
    live_.eraseIf([&](ThreadLog *log) {
      const bool hasEnded = log->hasEnded;
      if (hasEnded)
        retire(*log);
      return hasEnded;
    });
}

void ThreadLogs::retire(ThreadLog &log) {
  if (log.current)
    log.current->header.endsThread = 1;
  if (!isRing_) {
    if (log.current)
      pool_.submit(*std::exchange(log.current, nullptr));
    return discard(log);
  }
  endedRings_.push(&log);
  if (endedRings_.size() > MaxEndedRings) {
    discard(*endedRings_[0]);
    endedRings_.dropFirst(1);
  }
}

void ThreadLogs::discard(ThreadLog &log) {
  const auto release = [&](RawBuffer &buffer, std::size_t used) {
    writer::wipe(buffer, used);
    pool_.giveBack(buffer);
  };
  for (const Array<RawBuffer *> *buffers : {&log.full, &log.withheld})
    for (RawBuffer *buffer : *buffers)
      release(*buffer, RawBuffer::Capacity);
  if (log.current)
    release(*log.current, log.currentEvents().size());
  log.~ThreadLog();
  spare_.push(&log);
  --count_;
}

void ThreadLogs::rename(std::uint32_t thread, const char *name) {
  const Lock lock(mutex_);
  // Threads are mostly named as they start, and an id that was reused belongs to the latest.
  for (std::size_t index = live_.size(); index-- > 0;) {
    ThreadLog &log = *live_[index];
    if (log.identity.tid != thread)
      continue;
    const Lock logLock(log.mutex);
    std::strncpy(log.identity.name, name, sizeof log.identity.name - 1);
    if (log.current)
      std::ranges::copy(log.identity.name, log.current->header.thread.name);
    return;
  }
}

} // namespace weft
