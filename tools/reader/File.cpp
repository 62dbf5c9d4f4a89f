#include "tools/reader/File.h"

#include <cstring>
#include <fcntl.h>
#include <mutex>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fmt/core.h>

namespace weft::reader {
namespace {

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
int openForReading(const std::string &path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0 && (errno == EMFILE || errno == ENFILE))
    throw OutOfDescriptors(fmt::format("cannot open {}: {}; raise the limit with 'ulimit -n'", path,
                                       std::strerror(errno)));
  return descriptor;
}

std::size_t readFrom(int descriptor, std::uint64_t offset, std::span<std::uint8_t> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = pread(descriptor, bytes.data() + done, bytes.size() - done,
                                static_cast<off_t>(offset + done));
    if (count > 0)
      done += count;
    else if (count == 0 || errno != EINTR)
      break;
  }
  return done;
}

} // namespace

File::File(std::string path) : path_(std::move(path)), descriptor_(openForReading(path_)) {
  if (descriptor_ < 0)
    throw Error(fmt::format("cannot open {}: {}; {}", path_, std::strerror(errno),
                            errno == EACCES ? "only a trace's owner may read it"
                                            : "give a .weft file or a directory of them"));
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    release();
    throw Error(fmt::format("{} is not a regular file; save the trace to one first", path_));
  }
}

std::uint64_t File::size() const {
  struct stat status{};
  const int result = descriptor_ < 0 ? stat(path_.c_str(), &status) : fstat(descriptor_, &status);
  return result == 0 ? status.st_size : 0;
}

std::size_t File::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  if (descriptor_ >= 0)
    return readFrom(descriptor_, offset, bytes);
  // One spare descriptor is then enough for any number of threads.
  static std::mutex reopening;
  const std::lock_guard lock(reopening);
  const int descriptor = openForReading(path_);
  if (descriptor < 0)
    return 0;
  const std::size_t done = readFrom(descriptor, offset, bytes);
  close(descriptor);
  return done;
}

bool File::isLocked() const {
  const bool isTaken = flock(descriptor_, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  flock(descriptor_, LOCK_UN);
  return isTaken;
}

// open() returns the lowest free number.
bool File::holdsScarceDescriptor() const {
  rlimit limit{};
  return descriptor_ >= 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
         static_cast<rlim_t>(descriptor_) >= limit.rlim_cur / 2;
}

void File::release() {
  if (descriptor_ >= 0)
    close(descriptor_);
  descriptor_ = -1;
}

} // namespace weft::reader
