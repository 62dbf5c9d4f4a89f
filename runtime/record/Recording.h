// The trace that this process is writing. A forked child gets a new one.
#pragma once

#include "runtime/record/DropTable.h"
#include "runtime/record/Recorder.h"
#include "runtime/record/ThreadLogs.h"
#include "runtime/record/TraceNames.h"

namespace weft {

struct Recording {
  enum class State : std::uint32_t {
    // A forked child has no trace until its first event, since most children only call exec.
    Unopened,
    On,
    Off,
  };

  RecorderSettings settings;
  // Names the writer of the processes that have these settings.
  std::uint64_t writerKey;
  format::ProcessHeader process;

  std::atomic<State> state = State::Unopened;
  Mutex openingMutex;
  WriterLink link;
  NameSender names;
  BufferPool pool{link};
  ThreadLogs logs{pool, isRing()};
  DropTable drops{pool};
  std::atomic<bool> hasToldOfLoss = false, hasToldOfShortRing = false;

  bool isRing() const { return settings.ringBuffers != 0; }
  std::size_t rawRingBuffers() const { return settings.ringBuffers - settings.archivedBuffers; }

  // These need a RuntimeScope.

  // Connects to the writer. Returns zero, an errno or a LossReason.
  int open();
  // The same, the first time only, and it tells the user of a failure. False if it is not on.
  bool openIfUnopened();
  void reportFailureToOpen(int failure);
};

// Null until a trace starts.
WEFT_HIDDEN extern std::atomic<Recording *> recording;

// For an errno, a LossReason or WriterLink::WriterIsAbsent.
const char *failureText(int failure);

} // namespace weft
