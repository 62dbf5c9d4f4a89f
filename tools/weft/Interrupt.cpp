// Some system calls, such as poll and nanosleep, fail with EINTR after any signal handler. A debugger
// can have the kernel start them again instead, so this is one for a moment, where that is allowed.
#include "tools/weft/Interrupt.h"

#include "common/abi/Control.h"
#include "tools/cli/Command.h"

#include <fmt/format.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace weft {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class ThreadStatus {
public:
  ThreadStatus(pid_t process, pid_t thread) {
    std::ifstream file(fmt::format("/proc/{}/task/{}/status", process, thread));
    for (std::string key, value; file >> key >> std::ws && std::getline(file, value);)
      fields_[key] = value;
  }

  char state() { return fields_["State:"][0]; }
  bool hasSignalIn(const std::string &set) {
    return (std::strtoull(fields_[set].c_str(), nullptr, 16) >> (control::Signal - 1) & 1) != 0;
  }

private:
  std::map<std::string, std::string> fields_;
};

// A signal ends one of these early, with what it has moved so far, and nothing can start that again.
bool isInTransfer(const fs::path &thread) {
  long call = -1, flags = 0;
  std::ifstream file(thread / "syscall");
  file >> call >> std::hex >> flags >> flags >> flags >> flags;
  constexpr long Sending[] = {SYS_write,   SYS_writev,   SYS_sendto,
                              SYS_sendmsg, SYS_sendmmsg, SYS_sendfile};
  return file && (std::ranges::count(Sending, call) != 0 ||
                  (call == SYS_recvfrom && (flags & MSG_WAITALL)));
}

// Zero if every thread is in a transfer. A running thread has no system call to interrupt, and the main one is the likeliest to matter.
pid_t chooseThread(pid_t process) {
  std::error_code error;
  bool exists = false;
  std::pair<int, pid_t> best{-1, 0};
  for (const fs::directory_entry &entry :
       fs::directory_iterator(fmt::format("/proc/{}/task", process), error)) {
    const pid_t thread = std::stoi(entry.path().filename());
    ThreadStatus status(process, thread);
    const char state = status.state();
    if (state == 'T' || state == 't')
      failToReach(process, "it is stopped; let it go on first");
    if (state == 'Z' || state == 'X' || state == '\0')
      continue;
    if (!status.hasSignalIn("SigCgt:"))
      failToReach(process, "it is not listening; start the woven program with WEFT=control");
    exists = true;
    if (state != 'R' && isInTransfer(entry.path()))
      continue;
    const int rank = status.hasSignalIn("SigBlk:") ? 0
                     : state == 'R'                ? 4
                     : state != 'S'                ? 1
                     : thread == process           ? 2
                                                   : 3;
    best = std::max(best, {rank, thread});
  }
  if (!exists)
    failToReach(process, "there is no such process; `pgrep NAME` finds a program's number");
  return best.second;
}

void queueSignal(pid_t process, pid_t thread, std::uint64_t number) {
  siginfo_t info{};
  info.si_signo = control::Signal;
  info.si_code = SI_QUEUE;
  info.si_pid = getpid();
  info.si_uid = getuid();
  info.si_value.sival_ptr = reinterpret_cast<void *>(number);
  if (syscall(SYS_rt_tgsigqueueinfo, process, thread, control::Signal, &info) != 0 &&
      errno == EPERM)
    failToReach(process, "it belongs to another user; run weft ctl as that user");
}

void restartSystemCall([[maybe_unused]] pid_t thread) {
#if defined(__x86_64__)
  // The kernel's own codes, from include/linux/errno.h.
  constexpr long RestartAlways = 513, RestartUnlessHandled = 514, RestartByBlock = 516;
  user_regs_struct registers{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &registers) != 0 ||
      static_cast<long>(registers.orig_rax) < 0)
    return;
  // A close that was interrupted has closed the descriptor all the same.
  const long error = -static_cast<long>(registers.rax);
  if ((error != EINTR && error != RestartUnlessHandled && error != RestartByBlock) ||
      registers.orig_rax == SYS_close)
    return;
  registers.rax = -RestartAlways;
  ptrace(PTRACE_SETREGS, thread, nullptr, &registers);
#endif
}

// If the signal is not taken soon, this process's exit lets go of the thread.
void escortSignal(pid_t process, pid_t thread) {
  bool isAlone = true;
  for (const auto deadline = std::chrono::steady_clock::now() + 10s;
       std::chrono::steady_clock::now() < deadline;) {
    int status = 0;
    const pid_t stopped = waitpid(thread, &status, __WALL | WNOHANG);
    if (stopped == 0) {
      std::this_thread::sleep_for(50us);
      continue;
    }
    if (stopped < 0 || !WIFSTOPPED(status))
      return;
    // The upper bits mark a stop that delivers no signal.
    const long signal = status >> 16 ? 0 : WSTOPSIG(status);
    if (signal != control::Signal && signal != 0) {
      // It is the program's own signal that interrupts the call.
      isAlone = false;
      ptrace(PTRACE_CONT, thread, nullptr, signal);
      continue;
    }
    if (signal != 0 && isAlone)
      restartSystemCall(thread);
    // After an exec the signal would be fatal.
    ptrace(PTRACE_DETACH, thread, nullptr,
           ThreadStatus(process, thread).hasSignalIn("SigCgt:") ? signal : 0);
    return;
  }
}

} // namespace

void failToReach(pid_t process, const char *problem) {
  throw cli::Failure(fmt::format("process {}: {}", process, problem));
}

pid_t interruptForControl(pid_t process, std::uint64_t number) {
  pid_t thread = 0;
  for (int naps = 0; (thread = chooseThread(process)) == 0; std::this_thread::sleep_for(2ms))
    if (++naps == 1000)
      failToReach(process, "its threads are waiting to write, and a signal would cut that short; "
                           "try again when the reader has caught up");
  const bool isSeized = ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0;
  queueSignal(process, thread, number);
  if (isSeized)
    escortSignal(process, thread);
  return thread;
}

bool isControlSignalPending(pid_t process, pid_t thread) {
  ThreadStatus status(process, thread);
  return status.hasSignalIn("SigPnd:") || status.hasSignalIn("SigBlk:");
}

} // namespace weft
