// The logs of a process's threads. No destructor tells when a thread ends, so a thread that starts
// looks for others that have. Everything here needs a RuntimeScope.
#pragma once

#include "runtime/record/BufferPool.h"
#include "runtime/record/ThreadLog.h"

namespace weft {

class ThreadLogs {
public:
  ThreadLogs(BufferPool &pool, bool isRing) : pool_(pool), isRing_(isRing) {}

  // For the calling thread. Null if memory ran out.
  ThreadLog *open();
  // With the ended threads whose rings are kept. It needs no scope.
  std::size_t count() const { return count_; }
  // Only 15 bytes of the name are read.
  void rename(std::uint32_t thread, const char *name);

  // Runs `use` while no thread changes buffers, and each ended thread's last one says so.
  template <class Use> auto whileStill(Use use) {
    const Lock lock(mutex_);
    retireEnded(live_.size());
    for (ThreadLog *log : live_)
      log->mutex.lock();
    const auto result = use();
    for (ThreadLog *log : live_)
      log->mutex.unlock();
    return result;
  }

private:
  void retireEnded(std::size_t looks);
  void retire(ThreadLog &log);
  void discard(ThreadLog &log);

  BufferPool &pool_;
  const bool isRing_;
  std::atomic<std::size_t> count_ = 0;

  // Guards the rest.
  Mutex mutex_;
  Array<ThreadLog *> live_; // as far as is known
  std::size_t nextLook_ = 0;
  Array<ThreadLog *> endedRings_; // oldest first
  Array<ThreadLog *> spare_;      // destroyed, for reuse
  std::uint32_t threadsSeen_ = 0;
};

} // namespace weft
