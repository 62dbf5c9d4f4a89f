#include "tools/weft/bisect/Guardian.h"

#include <array>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace weft::bisect {

Guardian::Guardian(const std::function<void()> &tidyUp) {
  void *const shared =
      mmap(nullptr, sizeof *group_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  checked(shared == MAP_FAILED ? -1 : 0, "cannot map memory");
  group_ = new (shared) std::atomic<pid_t>(0);

  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  const Descriptor readEnd(ends[0]);
  lifeline_.emplace(ends[1]);
  process_ = checked(fork(), "cannot start a process");
  if (process_ == 0)
    stand(readEnd.number, tidyUp);
}

Guardian::~Guardian() {
  lifeline_.reset();
  waitpid(process_, nullptr, 0);
  munmap(group_, sizeof *group_);
}

void Guardian::stand(int lifeline, const std::function<void()> &tidyUp) {
  // What is aimed at the search, by its group or by its name, must miss this process.
  setsid();
  prctl(PR_SET_NAME, "bisect-guardian");
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);

  lifeline_.reset();
  char nothing = 0;
  TEMP_FAILURE_RETRY(read(lifeline, &nothing, 1));
  endCommand();
  try {
    tidyUp();
  } catch (const std::exception &error) {
    say(std::string("weft: ") + error.what() + "; clean before you build again");
  }
  _exit(0);
}

// Asks first, so that a build tool can stop its jobs and delete what they had half written.
void Guardian::endCommand() {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const pid_t group = *group_;
  if (group == 0)
    return;
  for (const int signal : {SIGTERM, SIGKILL}) {
    kill(-group, signal);
    for (const auto deadline = Clock::now() + 2s; kill(-group, 0) == 0 && Clock::now() < deadline;)
      if (waitpid(-group, nullptr, WNOHANG) <= 0)
        std::this_thread::sleep_for(2ms);
  }
  *group_ = 0;
}

} // namespace weft::bisect
