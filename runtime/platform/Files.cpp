#include "runtime/platform/Files.h"

#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <csignal>
#include <fcntl.h>
#include <linux/stat.h>
#include <sched.h>
#include <sys/statfs.h>

namespace weft::platform {
namespace {

FileIdentity identify(int directory, const char *name, int flags) {
  struct statx status{};
  if (intCall(SYS_statx, directory, name, flags, STATX_INO, &status) != 0)
    return {};
  return {std::uint64_t{status.stx_dev_major} << 32 | status.stx_dev_minor, status.stx_ino};
}

// Returns how making the last one went, which tells why it is missing if it is.
int makeDirectories(const char *path) {
  const int made = intCall(SYS_mkdirat, AT_FDCWD, path, 0777);
  const char *slash = nullptr;
  for (const char *next = path; *next; ++next)
    slash = *next == '/' ? next : slash;
  Array<char> parent;
  if (made != -ENOENT || !slash || !parent.append({path, slash}) || !parent.push('\0'))
    return made;
  const int parentMade = makeDirectories(parent.data());
  return parentMade == 0 || parentMade == -EEXIST ? intCall(SYS_mkdirat, AT_FDCWD, path, 0777)
                                                  : parentMade;
}

} // namespace

FileIdentity identityOf(int descriptor) { return identify(descriptor, "", AT_EMPTY_PATH); }

FileIdentity identityOf(int directory, const char *name) {
  return identify(directory, name, AT_SYMLINK_NOFOLLOW);
}

FileStatus statusOf(int descriptor) {
  struct statx status{};
  intCall(SYS_statx, descriptor, "", AT_EMPTY_PATH, STATX_SIZE | STATX_NLINK, &status);
  return {status.stx_size, status.stx_nlink == 0};
}

FileSystem fileSystemOf(int descriptor) {
  struct statfs64 system{};
#if defined(SYS_fstatfs64)
  systemCall(SYS_fstatfs64, descriptor, sizeof system, &system);
#else
  systemCall(SYS_fstatfs, descriptor, &system);
#endif
  return {static_cast<std::uint32_t>(system.f_type), system.f_blocks * system.f_frsize,
          system.f_bavail * system.f_frsize};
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
  const int descriptor = intCall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  const bool whole = readAll(descriptor, SIZE_MAX, contents);
  closeFile(descriptor);
  return whole;
}

bool appendAbsolutePath(const char *path, Array<char> &out, const char *base) {
  if (path[0] != '/' && out.reserveMore(MaxPathBytes)) {
    const long sizeWithZero = base ? 1 : systemCall(SYS_getcwd, out.end(), MaxPathBytes);
    if (sizeWithZero < 0)
      return false;
    out.resize(out.size() + sizeWithZero - 1);
    out.append(std::string_view(base ? base : ""));
    if (out.empty() || out.back() != '/')
      out.push('/');
  }
  std::string_view rest = path;
  if (rest == "." || rest.starts_with("./"))
    rest.remove_prefix(std::min<std::size_t>(rest.size(), 2));
  out.append(rest);
  return out.push('\0') && !out.failed();
}

int openDirectory(const char *path) {
  const int made = makeDirectories(path);
  const int directory = intCall(SYS_openat, AT_FDCWD, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  return directory == -ENOENT && made < 0 && made != -EEXIST ? made : directory;
}

int createFile(int directory, const char *name) {
  return intCall(SYS_openat, directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC | O_LARGEFILE,
                 0600);
}

void closeFile(int descriptor) { intCall(SYS_close, descriptor); }

void leaveSharedDescriptors(int kept) {
  // Without close_range, which came with Linux 5.9, the descriptors are closed one by one.
  constexpr int MostClosedOneByOne = 1 << 16;
  if (intCall(SYS_close_range, kept + 1, ~0U, CloseRangeUnshare) != 0) {
    intCall(SYS_unshare, CLONE_FILES);
    for (int descriptor = kept + 1; descriptor < MostClosedOneByOne; ++descriptor)
      closeFile(descriptor);
  }
  if (kept > 0 && intCall(SYS_close_range, 0, kept - 1, 0) != 0)
    for (int descriptor = 0; descriptor < kept; ++descriptor)
      closeFile(descriptor);
}

int writeAt(int descriptor, std::span<const std::uint8_t> bytes, std::uint64_t offset) {
  return transferAll(bytes.size(), [&](std::size_t done) {
    return callWithOffset(SYS_pwrite64, offset + done, descriptor, &bytes[done],
                          bytes.size() - done);
  });
}

int readAt(int descriptor, std::span<std::uint8_t> bytes, std::uint64_t offset) {
  return transferAll(bytes.size(), [&](std::size_t done) {
    return callWithOffset(SYS_pread64, offset + done, descriptor, &bytes[done],
                          bytes.size() - done);
  });
}

int truncateFile(int descriptor, std::uint64_t size) {
  return static_cast<int>(callWithOffset(TruncateCall, size, descriptor));
}

int removeFile(int directory, const char *name) {
  return intCall(SYS_unlinkat, directory, name, 0);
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
