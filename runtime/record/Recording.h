// What traced threads and the writer thread share while a trace is written.
#pragma once

#include "runtime/record/Recorder.h"
#include "runtime/record/ThreadLog.h"
#include "runtime/record/TraceFile.h"
#include "runtime/support/Linkage.h"

namespace weft {

// It lives in memory that fork wipes, which reads as Off.
struct Recording {
  enum class State : std::uint32_t {
    Off,
    On,
    // The file could not grow, or memory ran out. Events that find no room are counted as lost.
    Stopped,
  };

  std::atomic<State> state = State::Off;
  RecorderSettings settings;
  std::uint32_t processId = 0;
  TraceFile file;

  Event work;   // for the writer
  Event supply; // of free buffers, or a change of state

  // Guards the rest.
  Mutex mutex;
  Array<RawBuffer *> free;
  bool ranShort = false;
  Array<ThreadLog *> logs;      // of the threads that may be alive
  Array<ThreadLog *> spareLogs; // destroyed, for reuse
  std::uint32_t threadsSeen = 0;
  Array<ThreadLog *> ready; // they have full buffers
  std::size_t fullSinceWake = 0;

  bool isRing() const { return settings.ringBuffers != 0; }

  void stop(int errorNumber) {
    State on = State::On;
    file.header().lossErrno = errorNumber;
    state.compare_exchange_strong(on, State::Stopped);
    supply.announce();
  }
};

// Null until a trace starts. It is set once, and again in a forked child.
WEFT_HIDDEN extern std::atomic<Recording *> recording;

// Clears the first `used` events, which must be all that were written, and marks the buffer free.
inline void wipe(RawBuffer &buffer, std::size_t used = RawBuffer::Capacity) {
  __atomic_store_n(&buffer.header.thread.number, 0, __ATOMIC_RELAXED);
  std::atomic_thread_fence(std::memory_order_release);
  std::memset(buffer.events, 0, used * sizeof(RawEvent));
}

} // namespace weft
