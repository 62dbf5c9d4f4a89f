// The thread that owns the trace file. It turns full buffers into chunks, keeps threads supplied
// with empty ones, and clears up after threads that have ended.
#pragma once

#include "runtime/record/Recording.h"
#include "runtime/record/Snapshots.h"

namespace weft {

class Writer {
public:
  Writer(Recording &trace, Preamble &preamble) : trace_(trace), preamble_(preamble) {}

  bool start(Message &error);

  // Runs `job` on the writer thread and waits for it. It needs a RuntimeScope.
  template <class Job> void run(Job job) {
    runJob([](void *pointer) { (*static_cast<Job *>(pointer))(); }, &job);
  }

  // These are for jobs. An int result is zero or an error number.

  // A failure for want of space or memory is no error here: it stops the recording.
  // Unless it `expectsCalls`, the file gets its names and buffers only once there is an event.
  int open(bool expectsCalls);
  // The preamble has more functions.
  void noteNewNames();
  void finish();
  // Adds the new file's name to `name`. A snapshot that the job does not complete is completed
  // after it, and takeUnreportedFailure then tells any thread if that failed.
  int beginSnapshot(Message &name);
  int completeSnapshot();
  int takeUnreportedFailure() { return unreportedFailure_.exchange(0); }

private:
  void runJob(void (*job)(void *), void *argument);
  [[noreturn]] void serve();
  void stopIf(int failure);
  int createFile(TraceFile &file, std::uint32_t snapshot);

  int writeNewNames();
  void drainReadyLogs();
  std::size_t drain(ThreadLog &log);
  void release(RawBuffer &buffer, std::size_t used);
  void addBuffersIfShort();
  int addBuffers(std::size_t count);
  void reapEndedThreads();
  void discardLog(ThreadLog &log);
  void doPeriodicWork();
  Array<ThreadLog *> allLogs();

  Recording &trace_;
  Preamble &preamble_;
  BlockWriter blocks_;
  int directory_ = -1;

  Mutex jobMutex_;
  // Set with release by the thread that asks, and cleared with release when done.
  std::atomic<void (*)(void *)> job_ = nullptr;
  void *jobArgument_ = nullptr;
  Event jobDone_;

  std::size_t nameBytesWritten_ = 0;
  std::size_t buffers_ = 0;
  // Some thread keeps filling buffers. It gets all the spare ones at once, so memory is then steady.
  bool isBusy_ = false;
  // Buffers that wait for an interrupted hook, and so do not count towards the pool's limit.
  std::size_t waitingBuffers_ = 0;
  std::size_t withheldBuffers_ = 0;
  Array<ThreadLog *> batch_;
  Array<ThreadLog *> endedRings_; // oldest first
  std::uint32_t threadsAtLastReap_ = 0;
  std::uint64_t nextReapNs_ = 0;
  std::uint64_t nextClockNs_ = 0;
  Snapshots snapshots_;
  std::atomic<int> unreportedFailure_ = 0;
};

} // namespace weft
