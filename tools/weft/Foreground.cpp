#include "tools/weft/Foreground.h"

#include "tools/cli/Command.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace weft {
namespace {

pid_t start(const std::vector<std::string> &command, const sigset_t &mask, int &error) {
  std::vector<char *> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string &word : command)
    arguments.push_back(const_cast<char *>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  pid_t child = 0;
  error = posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  return child;
}

// A terminal signals the whole foreground group, but its hang-up goes to the session's leader alone.
bool childMissed(const siginfo_t &signal, pid_t child) {
  if (signal.si_code == SI_KERNEL)
    return signal.si_signo == SIGHUP && getsid(0) == getpid();
  return signal.si_pid != child;
}

int relayUntilEnd(pid_t child, const sigset_t &watched) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal;
    if (sigwaitinfo(&watched, &signal) > 0 && signal.si_signo != SIGCHLD &&
        childMissed(signal, child))
      kill(child, signal.si_signo);
  }
  // One that was aimed at the child must not end this process once it is unblocked.
  for (const timespec now{}; sigtimedwait(&watched, nullptr, &now) > 0;) {
  }
  return status;
}

} // namespace

int runInForeground(const std::vector<std::string> &command) {
  sigset_t watched;
  sigset_t original;
  sigemptyset(&watched);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&watched, number);
  // While it is ignored, the kernel discards the child's status.
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &watched, &original);
  int error = 0;
  const pid_t child = start(command, original, error);
  const int status = error == 0 ? relayUntilEnd(child, watched) : 0;
  sigprocmask(SIG_SETMASK, &original, nullptr);

  if (error != 0) {
    const std::string &program = command.front();
    const bool meantHere =
        program.find('/') == std::string::npos && access(program.c_str(), X_OK) == 0;
    throw cli::Failure(fmt::format("cannot run {}: {}; {}", program, std::strerror(error),
                                   meantHere ? "write ./" + program : "check its path and mode"));
  }
  return status;
}

int endLike(int waitStatus) {
  if (!WIFSIGNALED(waitStatus))
    return WEXITSTATUS(waitStatus);
  const int number = WTERMSIG(waitStatus);
  // A core file of this process would replace the program's.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(number, SIG_DFL);
  std::raise(number);
  return 128 + number;
}

} // namespace weft
