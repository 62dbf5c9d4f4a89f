#include "tools/cli/Output.h"

#include "tools/cli/Command.h"

#include <atomic>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace weft::cli {
namespace {

// For the signal handler.
std::atomic<const char *> unfinishedPath = nullptr;
std::atomic<int> pagerDescriptor = -1;

void cleanUpAndDie(int signal) {
  if (const char *path = unfinishedPath)
    unlink(path);
  // The shell must not take the terminal back while the pager still has it.
  if (pagerDescriptor >= 0 && close(pagerDescriptor) == 0)
    wait(nullptr);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handleSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    if (std::signal(signal, cleanUpAndDie) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  // These two become errors from write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::string_view environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

bool isStandardOutput(const struct stat &file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

} // namespace

Output::Output(const std::string &path) {
  handleSignals();
  if (!path.empty() && path != "-")
    openFile(path);
  isTerminal_ = isatty(descriptor_) != 0;
}

Output::Output(const Terminal &terminal) : isTerminal_(isatty(STDOUT_FILENO) != 0) {
  const bool capable = isTerminal_ && environment("TERM") != "dumb";
  hasColour_ = terminal.colour == "always" ||
               (terminal.colour == "auto" && capable && environment("NO_COLOR").empty());
  if (capable && !terminal.noPager) {
    // less quits if one screen is enough, passes colours, and leaves the text on the screen.
    // NOLINTNEXTLINE(bugprone-command-processor): PAGER is by convention a shell command
    pager_ = popen(R"(export LESS="${LESS-FRX}"; pager=${PAGER-less}; set -- $pager
                      if command -v "$1" >/dev/null; then eval "exec $pager"; else exec cat; fi)",
                   "w");
    if (pager_)
      pagerDescriptor = descriptor_ = fileno(pager_);
  }
  handleSignals();
}

Output::~Output() {
  if (pager_)
    pclose(pager_);
  else if (descriptor_ != STDOUT_FILENO && descriptor_ >= 0)
    close(descriptor_);
  if (!temporaryPath_.empty())
    unlink(temporaryPath_.c_str());
  unfinishedPath = nullptr;
  pagerDescriptor = -1;
}

void Output::openFile(const std::string &path) {
  struct stat earlier{};
  const bool exists = stat(path.c_str(), &earlier) == 0;
  if (exists && isStandardOutput(earlier))
    return;
  name_ = path;
  if (exists && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0)
      fail();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0)
    fail();
  finalPath_ = exists ? std::filesystem::canonical(path).string() : path;
  std::string temporary = std::filesystem::path(finalPath_).replace_filename(".weft-XXXXXX");
  descriptor_ = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor_ < 0)
    fail();
  temporaryPath_ = temporary;
  unfinishedPath = temporaryPath_.c_str();
  if (exists)
    fchmod(descriptor_, earlier.st_mode & ACCESSPERMS);
}

bool Output::mayReachTerminal() const {
  struct stat status{};
  return isTerminal_ || (descriptor_ == STDOUT_FILENO && fstat(descriptor_, &status) == 0 &&
                         (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

void Output::finish() {
  flush();
  if (pager_) {
    pagerDescriptor = descriptor_ = -1;
    pclose(std::exchange(pager_, nullptr));
  }
  if (temporaryPath_.empty())
    return;
  if (close(std::exchange(descriptor_, -1)) != 0 ||
      rename(temporaryPath_.c_str(), finalPath_.c_str()) != 0)
    fail();
  unfinishedPath = nullptr;
  temporaryPath_.clear();
}

void Output::writeLong(std::string_view text) {
  flush();
  if (text.size() > BufferBytes)
    writeAll(text);
  else
    next_ += text.copy(next_, text.size());
}

void Output::flush() { writeAll({buffer_.get(), std::exchange(next_, buffer_.get())}); }

void Output::writeAll(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (errno == EPIPE)
      throw OutputClosed();
    else if (errno != EINTR)
      fail();
  }
}

void Output::fail() const {
  const bool isFull = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  throw Failure(fmt::format("cannot write {}: {}; {}", name_, std::strerror(errno),
                            isFull ? "make room, or select fewer calls" : "choose another place"));
}

} // namespace weft::cli
