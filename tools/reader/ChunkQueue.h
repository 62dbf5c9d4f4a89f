// Decodes a list of chunks ahead of the walk, on other cores, and hands them over in order.
#pragma once

#include "tools/reader/TraceData.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace weft::reader {

class ChunkQueue {
public:
  struct Job {
    const ThreadSource *source;
    const ChunkEntry *entry;
  };

  explicit ChunkQueue(std::vector<Job> jobs);
  ~ChunkQueue();

  // The next job's chunk, or null if it is damaged. It is valid until the next call.
  const DecodedChunk *next();

private:
  struct Slot {
    DecodedChunk chunk;
    bool ready = false;
    bool intact = false;
    std::exception_ptr error;
  };

  bool canStartJob() const { return started_ < std::min(jobs_.size(), released_ + slots_.size()); }
  void doJob(std::unique_lock<std::mutex> &lock);
  void work();

  const std::vector<Job> jobs_;
  std::array<Slot, 4> slots_;
  std::mutex mutex_;
  std::condition_variable slotFreed_, slotReady_;
  // Counts of jobs.
  std::size_t started_ = 0, taken_ = 0, released_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

} // namespace weft::reader
