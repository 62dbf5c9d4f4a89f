#include "runtime/platform/Files.h"

#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <sys/stat.h>

namespace weft::platform {
namespace {

template <class... Arguments> int fileCall(long number, Arguments... arguments) {
  return static_cast<int>(systemCall(number, arguments...));
}

FileIdentity identify(int directory, const char *name, int flags) {
  struct statx status{};
  if (fileCall(SYS_statx, directory, name, flags, STATX_INO, &status) != 0)
    return {};
  return {std::uint64_t{status.stx_dev_major} << 32 | status.stx_dev_minor, status.stx_ino};
}

// Repeats a read or a write until all `size` bytes are done.
template <class Transfer> int transferAll(std::size_t size, Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const long count = transfer(done);
    if (count <= 0 && count != -EINTR)
      return count == 0 ? -EIO : static_cast<int>(count);
    done += std::max(count, 0L);
  }
  return 0;
}

// Returns how making the last one went, which tells why it is missing if it is.
int makeDirectories(const char *path) {
  const int made = fileCall(SYS_mkdirat, AT_FDCWD, path, 0777);
  const char *const slash = std::strrchr(path, '/');
  Array<char> parent;
  if (made != -ENOENT || !slash || !parent.append({path, slash}) || !parent.push('\0'))
    return made;
  const int parentMade = makeDirectories(parent.data());
  return parentMade == 0 || parentMade == -EEXIST ? fileCall(SYS_mkdirat, AT_FDCWD, path, 0777)
                                                  : parentMade;
}

} // namespace

FileIdentity identityOf(int descriptor) { return identify(descriptor, "", AT_EMPTY_PATH); }

FileIdentity identityOf(int directory, const char *name) {
  return identify(directory, name, AT_SYMLINK_NOFOLLOW);
}

bool haveOneOwner(int descriptor, int other) {
  struct statx first{};
  struct statx second{};
  return fileCall(SYS_statx, descriptor, "", AT_EMPTY_PATH, STATX_UID, &first) == 0 &&
         fileCall(SYS_statx, other, "", AT_EMPTY_PATH, STATX_UID, &second) == 0 &&
         first.stx_uid == second.stx_uid;
}

// Unlike strerror, this neither allocates nor loads a message catalogue.
const char *errorText(int errorNumber) {
  const char *const text = strerrordesc_np(errorNumber);
  return text ? text : "unknown error";
}

bool readAll(int descriptor, std::size_t limit, Array<char> &contents) {
  constexpr std::size_t Step = 4096;
  long count = 1;
  while (count > 0 && contents.size() <= limit && contents.reserveMore(Step)) {
    count = systemCall(SYS_read, descriptor, contents.end(), Step);
    contents.resize(contents.size() + std::max(count, 0L));
  }
  return count == 0;
}

bool readFile(const char *path, Array<char> &contents) {
  const int descriptor = fileCall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  const bool whole = readAll(descriptor, SIZE_MAX, contents);
  closeFile(descriptor);
  return whole;
}

bool appendAbsolutePath(const char *path, Array<char> &out) {
  if (path[0] != '/' && out.reserveMore(MaxPathBytes)) {
    const long sizeWithZero = systemCall(SYS_getcwd, out.end(), MaxPathBytes);
    if (sizeWithZero < 0)
      return false;
    out.resize(out.size() + sizeWithZero);
    out.back() = '/';
  }
  std::string_view rest = path;
  if (rest == "." || rest.starts_with("./"))
    rest.remove_prefix(std::min<std::size_t>(rest.size(), 2));
  out.append(rest);
  return out.push('\0') && !out.failed();
}

int openDirectory(const char *path) {
  const int made = makeDirectories(path);
  const int directory = fileCall(SYS_openat, AT_FDCWD, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  return directory == -ENOENT && made < 0 && made != -EEXIST ? made : directory;
}

int createFile(int directory, const char *name) {
  return fileCall(SYS_openat, directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC | O_LARGEFILE,
                  0600);
}

void closeFile(int descriptor) { fileCall(SYS_close, descriptor); }

int writeAt(int descriptor, std::span<const std::uint8_t> bytes, std::uint64_t offset) {
  return transferAll(bytes.size(), [&](std::size_t done) {
    return systemCall(SYS_pwrite64, descriptor, &bytes[done], bytes.size() - done, offset + done);
  });
}

int readAt(int descriptor, std::span<std::uint8_t> bytes, std::uint64_t offset) {
  return transferAll(bytes.size(), [&](std::size_t done) {
    return systemCall(SYS_pread64, descriptor, &bytes[done], bytes.size() - done, offset + done);
  });
}

int truncateFile(int descriptor, std::uint64_t size) {
  return fileCall(SYS_ftruncate, descriptor, size);
}

int replaceFile(int directory, const char *from, const char *to) {
  // ext4 answers a plain rename over a file by writing the new one out, which takes milliseconds.
  if (fileCall(SYS_renameat2, directory, from, directory, to, RENAME_EXCHANGE) == 0)
    return removeFile(directory, from);
  return fileCall(SYS_renameat2, directory, from, directory, to, 0);
}

int removeFile(int directory, const char *name) {
  return fileCall(SYS_unlinkat, directory, name, 0);
}

int writeText(int descriptor, std::string_view text) {
  const SignalMask previous = blockSignals();
  const int result = transferAll(text.size(), [&](std::size_t done) {
    return systemCall(SYS_write, descriptor, &text[done], text.size() - done);
  });
  if (result == -EPIPE || result == -EFBIG)
    discardPendingSignal(result == -EPIPE ? SIGPIPE : SIGXFSZ);
  restoreSignals(previous);
  return result;
}

} // namespace weft::platform
