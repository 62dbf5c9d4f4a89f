// Threads and processes that the C library does not know of. They share their starter's
// thread-local storage, so they run only code that has no need of it, with signals blocked.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace weft::platform {

using Routine = int(void *argument);

// A stack for Weft's own work, with a guard page.
class WorkStack {
public:
  static constexpr std::size_t Bytes = 256 << 10;

  WorkStack();
  WorkStack(const WorkStack &) = delete;
  WorkStack &operator=(const WorkStack &) = delete;
  ~WorkStack();

  // Null if memory ran out.
  char *bottom() const { return bottom_; }
  // Just inside the mapping, or Valgrind takes a new thread to have no stack.
  char *top() const { return bottom_ + Bytes - 16; }

private:
  char *bottom_;
};

class RawThread {
public:
  // Returns zero, or minus the error number.
  int start(Routine *run, void *argument);
  bool isRunning() const { return id_ != 0; }
  void join();

private:
  WorkStack stack_;
  // The kernel clears it once the thread is off its stack.
  std::atomic<std::uint32_t> id_ = 0;
};

// Runs `run` in a copy of this process, which `wait` and SIGCHLD do not report and a debugger does
// not follow. Returns its id, zero if it is no child of this one, or minus the error number.
int startHiddenProcess(Routine *run, void *argument, const WorkStack &stack);
void awaitHiddenProcess(int id);

// For work that opens and closes descriptors, and returns zero or an error number. Where the
// program's other threads could meet those descriptors, or it has none to spare, the work gets a
// thread with a table of its own, which is gone again when this returns.
int runWithSpareDescriptors(Routine *run, void *argument);

// For a thread whose own stack may be nearly used up.
void runOnWorkStack(Routine *run, void *argument);

} // namespace weft::platform
