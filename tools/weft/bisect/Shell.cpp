#include "tools/weft/bisect/Shell.h"

#include "tools/cli/Command.h"
#include "tools/weft/bisect/Files.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>
#include <vector>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace weft::bisect {
namespace {

using Clock = std::chrono::steady_clock;

// Takes one read's worth, and returns its size as `read` does. A miscompiled loop may print for
// ever, so the middle of a long output is dropped.
ssize_t readOutput(int pipe, std::string &output) {
  constexpr std::size_t Kept = 1 << 20;
  std::array<char, 65536> buffer;
  const ssize_t size = read(pipe, buffer.data(), buffer.size());
  output.append(buffer.data(), std::max<ssize_t>(size, 0));
  if (output.size() > 4 * Kept)
    output.replace(Kept, output.size() - 2 * Kept, "\n[...]\n");
  return size;
}

} // namespace

std::optional<Seconds> parseTimeout(const std::string &text) {
  if (text.empty())
    return std::nullopt;
  char *unit = nullptr;
  const double seconds = std::strtod(text.c_str(), &unit);
  if (!(seconds > 0) || (*unit != '\0' && std::string_view(unit) != "s"))
    throw cli::Failure(fmt::format("--timeout takes seconds, such as 30 or 0.5, not '{}'", text));
  return Seconds(seconds);
}

std::string Outcome::ending() const {
  if (timedOut)
    return "timed out";
  if (status > 128 && status < 128 + SIGRTMIN)
    return fmt::format("died of SIG{}", sigabbrev_np(status - 128));
  return fmt::format("exited with {}", status);
}

std::string Outcome::complaint() const {
  constexpr std::size_t MaxLength = 400;
  std::istringstream lines(output);
  std::string last;
  for (std::string line; std::getline(lines, line);) {
    // A build tool's last words only say that a command failed.
    if (!line.empty() &&
        (last.empty() || !(line.starts_with("make") || line.starts_with("ninja:"))))
      last = line;
    if (line.find("error: ") != line.npos || line.find("undefined reference") != line.npos)
      break;
  }
  return last.substr(0, MaxLength);
}

Shell::Shell(Guardian &guardian) : guardian_(guardian) {
  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD);
  std::signal(SIGCHLD, SIG_DFL);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    // nohup is to be obeyed.
    if (signal != SIGHUP || action.sa_handler != SIG_IGN)
      sigaddset(&watched, signal);
  }
  sigprocmask(SIG_BLOCK, &watched, &originalMask_);
  signals_ = checked(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK), "cannot watch signals");
  // Makes a command's orphans ours, so that endCommand can wait for them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Shell::~Shell() {
  close(signals_);
  sigprocmask(SIG_SETMASK, &originalMask_, nullptr);
}

int Shell::takeInterruption() const {
  int interruption = 0;
  for (signalfd_siginfo info; read(signals_, &info, sizeof info) > 0;)
    if (info.ssi_signo != SIGCHLD)
      interruption = static_cast<int>(info.ssi_signo);
  return interruption;
}

pid_t Shell::spawn(const std::string &command, const Variables &variables, int output) {
  std::vector<std::string> words = {"env"};
  for (const auto &[name, value] : variables)
    words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), {"/bin/sh", "-c", command});
  std::vector<char *> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &originalMask_);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  pid_t child = -1;
  errno = posix_spawnp(&child, arguments[0], &streams, &attributes, arguments.data(), environ);
  checked(errno == 0 ? 0 : -1, "cannot start a shell");
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  return child;
}

Outcome Shell::run(const std::string &command, const Variables &variables,
                   std::optional<Seconds> timeout) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  // Holding the write end open means that the pipe never reports an end: only the exit counts, as
  // a server that the command started may keep the pipe.
  const Descriptor output(ends[0]);
  const Descriptor input(ends[1]);
  fcntl(output.number, F_SETFL, O_NONBLOCK);

  Outcome outcome;
  const auto start = Clock::now();
  const pid_t child = spawn(command, variables, input.number);
  guardian_.watch(child);
  while (true) {
    if (const int signal = takeInterruption()) {
      guardian_.endCommand();
      throw Interrupted{signal};
    }
    outcome.duration = Clock::now() - start;
    if (int status = 0; waitpid(child, &status, WNOHANG) == child) {
      outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      break;
    }
    if (timeout && outcome.duration > *timeout) {
      outcome.timedOut = true;
      break;
    }
    std::array<pollfd, 2> sources = {{{output.number, POLLIN, 0}, {signals_, POLLIN, 0}}};
    poll(sources.data(), sources.size(), 50);
    readOutput(output.number, outcome.output);
  }
  // A server that one test left running would answer the next with the old code.
  guardian_.endCommand();
  readOutput(output.number, outcome.output);
  return outcome;
}

} // namespace weft::bisect
