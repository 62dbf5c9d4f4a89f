#include "writer/ProcessEnd.h"

#include "runtime/platform/Clock.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/SystemCall.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

namespace weft::writer {
namespace {

using platform::systemCall;

// The kernel's pidfd_info, which has the exit status of a reaped process since Linux 6.15.
struct ProcessInfo {
  static constexpr std::uint64_t HasExit = 1 << 3;
  std::uint64_t mask = HasExit;
  std::uint64_t controlGroup;
  std::uint32_t ids[11];
  std::int32_t status;
};
constexpr unsigned long GetProcessInfo = _IOWR(0xFF, 11, ProcessInfo);

// How long a process may take to exit once its memory has gone.
constexpr long ExitNs = 500'000'000;

} // namespace

bool ProcessWatch::watch(std::uint32_t process) {
  process_ = process;
  handle_ = platform::Descriptor(platform::intCall(SYS_pidfd_open, process, 0));
  return !handle_.failure();
}

bool ProcessWatch::hasExitedWithin(long nanoseconds) const {
  pollfd exit{.fd = handle_.get(), .events = POLLIN};
  timespec patience{.tv_nsec = nanoseconds};
  return systemCall(SYS_ppoll, &exit, 1, &patience, nullptr, 0) > 0;
}

void ProcessWatch::awaitExit() const {
  while (!hasExitedWithin(ExitNs) && systemCall(SYS_kill, process_, 0) != -ESRCH) {
  }
}

bool ProcessWatch::findStatus(int &status) const {
  // /proc has it until the parent reaps the process, and the pidfd from then on.
  const platform::ProcessFacts facts = platform::factsOf(process_);
  ProcessInfo info{};
  if (systemCall(SYS_ioctl, handle_.get(), GetProcessInfo, &info) == 0 &&
      (info.mask & ProcessInfo::HasExit)) {
    status = info.status;
    return true;
  }
  status = facts.exitStatus;
  return facts.isZombie && platform::mayInspect(process_);
}

format::ProcessEnd ProcessWatch::askKernel() const {
  if (handle_.failure())
    return {};
  const platform::ProcessFacts facts = platform::factsOf(process_);
  const bool livesOn = facts.startTime != 0 && !facts.isExiting;
  if (!hasExitedWithin(livesOn ? 0 : ExitNs))
    return {facts.isExiting ? format::Ending::Unknown : format::Ending::Exec};
  // Neither has it for a moment while the process is being reaped.
  int status = 0;
  for (int naps = 0; !findStatus(status); platform::sleepNs(1'000'000))
    if (++naps == 20)
      return {};
  if (WIFSIGNALED(status))
    return {format::Ending::Signal, static_cast<std::uint32_t>(WTERMSIG(status))};
  return {format::Ending::QuickExit};
}

} // namespace weft::writer
