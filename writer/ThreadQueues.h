// The full buffers of a process's threads, on their way into its trace. One thread's must be encoded
// in order, but different threads' can be on different cores.
#pragma once

#include "writer/BufferFile.h"
#include "writer/ChunkWriter.h"

namespace weft::writer {

class ThreadQueues {
public:
  struct Queue {
    std::uint32_t thread;
    Array<format::RawBuffer *> arrived;
    bool isReady = false, isClaimed = false;
    std::size_t stuck = 0;

    // Guards the rest, and is held from claim() to the end of drain().
    Mutex mutex;
    Array<format::RawBuffer *> waiting;
    ThreadProgress progress;
    std::size_t abandoned = 0; // buffers that a hook may still write to, and so are never reused
    bool hasEnded = false;
  };

  ThreadQueues(BufferFile &buffers, TraceFile &trace) : buffers_(buffers), trace_(trace) {}
  ThreadQueues(const ThreadQueues &) = delete;
  ThreadQueues &operator=(const ThreadQueues &) = delete;
  ~ThreadQueues();

  // This one runs on many threads at once.
  void drain(Queue &claimed, ChunkWriter &chunks);

  // The rest need the caller's lock.

  void collect();
  bool hasWork() const { return !ready_.empty(); }
  Queue *claim();
  void unclaim(Queue &queue);

  void listOpenCalls(std::uint32_t thread, Array<format::RawSlot> &calls);
  // Writes whatever the buffers still hold. Returns zero, an errno or a LossReason.
  int writeRest(ChunkWriter &chunks);

private:
  Queue **placeOf(std::uint32_t thread) const;
  Queue *find(std::uint32_t thread) const;
  Queue *add(std::uint32_t thread);
  void markReady(Queue &queue);

  BufferFile &buffers_;
  TraceFile &trace_;
  Array<Queue *> queues_; // by thread number
  Array<Queue *> ready_;  // oldest first
  Array<format::RawBuffer *> batch_;
};

} // namespace weft::writer
