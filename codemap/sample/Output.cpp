#include "codemap/sample/Output.h"

#include "codemap/sample/Profile.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::sample {
namespace {

// A reader that has gone, or a limit on file sizes, must not change how the program ends.
bool writeAll(int file, std::string_view text) {
  sigset_t fatal, previous;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &previous);
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file, text.data(), text.size()));
    if (written < 0)
      break;
    text.remove_prefix(written);
  }
  const int cause = errno;
  if (const timespec atOnce{}; !text.empty())
    sigtimedwait(&fatal, nullptr, &atOnce);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  errno = cause;
  return text.empty();
}

} // namespace

void warn(const std::string &text) {
  writeAll(STDERR_FILENO, "weft: sample: " + printable(text) + '\n');
}

bool Output::choose(const char *path, weft_error *error) {
  std::error_code ignored;
  path_ = std::filesystem::absolute(path, ignored);
  if (std::filesystem::is_other(path_, ignored))
    return true;
  const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  const bool isAlone = file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0;
  const bool isReady = file >= 0 && (!isAlone || ftruncate(file, 0) == 0);
  if (!isReady)
    weft_fail(error, "cannot write to '%s': %s", path, std::strerror(errno));
  // A mapping holds the lock for as long as we live, and takes none of the program's descriptors.
  if (isReady && flock(file, LOCK_SH | LOCK_NB) == 0)
    lockHolder_ = mmap(nullptr, 1, PROT_NONE, MAP_SHARED, file, 0);
  if (file >= 0)
    close(file);
  return isReady;
}

void Output::write(const std::string &text) const {
  if (!path_.empty()) {
    const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    const bool isWritten = file >= 0 && writeAll(file, text);
    if (!isWritten)
      warn("cannot write to " + path_ + " (" + std::strerror(errno) + "), so here is the profile");
    if (file >= 0)
      close(file);
    if (isWritten)
      return;
  }
  writeAll(STDERR_FILENO, text);
}

} // namespace weft::sample
