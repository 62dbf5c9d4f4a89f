#include "runtime/platform/Threads.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/Pages.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/SystemCall.h"

#include <bit>
#include <csignal>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <linux/stat.h>
#include <sys/prctl.h>

namespace weft::platform {

std::uint32_t threadId() { return static_cast<std::uint32_t>(systemCall(SYS_gettid)); }

namespace {

// The directory has a link for each thread and two of its own. This needs no descriptor.
std::uint32_t listedThreadCount() {
  struct statx tasks{};
  return systemCall(SYS_statx, AT_FDCWD, "/proc/self/task", 0, STATX_NLINK, &tasks) == 0
             ? tasks.stx_nlink - 2
             : 0;
}

// It is still listed and still takes signals, but no longer has an executable.
bool mainThreadHasEnded() {
  char unused;
  return systemCall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &unused, 1) == -ENOENT &&
         listedThreadCount() > 1;
}

} // namespace

bool threadExists(std::uint32_t id) {
  const std::uint32_t process = processId();
  return id == process ? id == threadId() || !mainThreadHasEnded()
                       : systemCall(SYS_tgkill, process, id, 0) != -ESRCH;
}

void readThreadName(char (&name)[16]) { systemCall(SYS_prctl, PR_GET_NAME, name); }

unsigned countCores() {
  std::uint64_t mask[64] = {};
  systemCall(SYS_sched_getaffinity, 0, sizeof mask, mask);
  unsigned count = 0;
  for (const std::uint64_t word : mask)
    count += std::popcount(word);
  return count != 0 ? count : 1;
}

std::uint32_t liveThreadCount() { return listedThreadCount() - mainThreadHasEnded(); }

SignalMask blockSignals() {
  const SignalMask all = ~(SignalMask{1} << (ChangeUserSignal - 1));
  SignalMask previous = 0;
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &previous, sizeof all);
  return previous;
}

void restoreSignals(SignalMask mask) {
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
}

void discardPendingSignal(int number) {
  const SignalMask mask = SignalMask{1} << (number - 1);
  const timespec now{};
  systemCall(SYS_rt_sigtimedwait, &mask, nullptr, &now, sizeof mask);
}

bool isOnSignalStack() {
  stack_t stack{};
  systemCall(SYS_sigaltstack, nullptr, &stack);
  return (stack.ss_flags & SS_ONSTACK) != 0;
}

namespace {

bool wait(int operation, const std::atomic<std::uint32_t> &word, std::uint32_t value,
          std::uint64_t timeoutNs) {
  const timespec timeout = asTimespec(timeoutNs);
  return systemCall(SYS_futex, &word, operation, value,
                    timeoutNs == Forever ? nullptr : &timeout) != -ETIMEDOUT;
}

} // namespace

void waitWhile(const std::atomic<std::uint32_t> &word, std::uint32_t value,
               std::uint64_t timeoutNs) {
  wait(FUTEX_WAIT_PRIVATE, word, value, timeoutNs);
}

bool waitWhileShared(const std::atomic<std::uint32_t> &word, std::uint32_t value,
                     std::uint64_t timeoutNs) {
  return wait(FUTEX_WAIT, word, value, timeoutNs);
}

void wakeShared(const std::atomic<std::uint32_t> &word, int waiters) {
  systemCall(SYS_futex, &word, FUTEX_WAKE, waiters);
}

void wakeOne(const std::atomic<std::uint32_t> &word) {
  systemCall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
}

void fenceAllThreads() {
  const auto barrier = [](int command) { return systemCall(SYS_membarrier, command, 0, 0) == 0; };
  if (barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) ||
      (barrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
       barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)))
    return;
  // Some sandboxes forbid that call. Unmapping a page in use also reaches every core that runs us.
  if (void *const page = mapPages(1)) {
    *static_cast<volatile char *>(page) = 1;
    unmapPages(page, 1);
  }
}

} // namespace weft::platform
