#include "writer/Disk.h"

#include "runtime/platform/SystemCall.h"
#include "writer/Path.h"

#include <dirent.h>
#include <fcntl.h>

namespace weft::writer {
namespace {

using platform::Descriptor;

constexpr std::size_t KeptProcesses = 16;
constexpr std::uint64_t MostReserve = 1 << 30;
constexpr std::uint64_t LeastReserve = 16 << 20;

struct [[gnu::packed]] FileStart {
  format::FileHeader file;
  format::BlockHeader block;
  format::ProcessHeader process;
};

struct EarlierFile {
  KeptFile file;
  Disk::Kind kind;
  std::uint64_t startNs;
};

void considerFile(int directory, const dirent64 &entry, std::uint64_t run,
                  Array<EarlierFile> &found) {
  if (entry.d_type != DT_REG && entry.d_type != DT_UNKNOWN)
    return;
  const Descriptor file(platform::intCall(SYS_openat, directory, entry.d_name,
                                          O_NOFOLLOW | O_NONBLOCK | O_LARGEFILE));
  FileStart start;
  if (platform::readAt(file.get(), {reinterpret_cast<std::uint8_t *>(&start), sizeof start}, 0) !=
          0 ||
      start.block.marker != format::BlockMarker || start.process.run != run ||
      start.file.state != format::FileState::Finished)
    return;
  // The End block is the last.
  format::ProcessEnd end{};
  platform::readAt(file.get(), {reinterpret_cast<std::uint8_t *>(&end), sizeof end},
                   start.file.finishedSize - sizeof end);
  EarlierFile earlier{
      {.inode = platform::identityOf(file.get()).inode, .bytes = start.file.finishedSize},
      start.process.snapshot != 0            ? Disk::Snapshot
      : end.ending == format::Ending::Signal ? Disk::Crashed
                                             : Disk::Ended,
      start.process.start.monotonicNs};
  std::ranges::copy(Path(entry.d_name).name(), earlier.file.name);
  found.push(earlier);
}

} // namespace

void Disk::adoptEarlierFiles() {
  const Descriptor directory(
      platform::intCall(SYS_openat, AT_FDCWD, settings_.directory, O_RDONLY | O_DIRECTORY));
  Array<EarlierFile> found;
  alignas(dirent64) char entries[16 << 10];
  for (long size;
       (size = platform::systemCall(SYS_getdents64, directory.get(), entries, sizeof entries)) > 0;)
    for (const char *next = entries; next < entries + size;) {
      const auto &entry = *reinterpret_cast<const dirent64 *>(next);
      considerFile(directory.get(), entry, settings_.run, found);
      next += entry.d_reclen;
    }
  std::ranges::sort(found, {}, &EarlierFile::startNs);
  for (const EarlierFile &earlier : found) {
    takeRegardless(earlier.file.bytes);
    keep(earlier.file, earlier.kind);
  }
}

// A tenth of the file system stays free, or 1 GiB if that is less. Where less than twice that was
// free to begin with, half of it does.
bool Disk::leavesReserve(int descriptor, std::uint64_t bytes) {
  const platform::FileSystem system = platform::fileSystemOf(descriptor);
  if (system.bytes == 0)
    return true;
  const std::uint64_t tenth = system.bytes / 10, free = system.freeBytes;
  std::uint64_t unknown = 0;
  reserve_.compare_exchange_strong(
      unknown, std::min(tenth, std::clamp(free / 2, LeastReserve, MostReserve)));
  return free >= reserve_ + bytes;
}

int Disk::take(int descriptor, std::uint64_t bytes) {
  if (!leavesReserve(descriptor, bytes))
    return format::ReachedReserve;
  const Lock lock(mutex_);
  const auto fits = [&] { return settings_.maxBytes == 0 || used_ + bytes <= settings_.maxBytes; };
  for (const Kind kind : {Ended, Snapshot, Crashed})
    while (!fits() && !kept_[kind].empty())
      removeOldest(kind);
  if (!fits())
    return format::ReachedMaxSize;
  used_ += bytes;
  return 0;
}

void Disk::takeRegardless(std::uint64_t bytes) { used_ += bytes; }

void Disk::giveBack(std::uint64_t bytes) { used_ -= bytes; }

void Disk::keep(const KeptFile &file, Kind kind) {
  if (!settings_.isRing)
    return;
  const Lock lock(mutex_);
  kept_[kind].push(file);
  if (kept_[kind].size() > (kind == Snapshot ? settings_.keptSnapshots : KeptProcesses))
    removeOldest(kind);
}

void Disk::removeOldest(Kind kind) {
  remove(kept_[kind][0]);
  kept_[kind].dropFirst(1);
}

void Disk::remove(const KeptFile &file) {
  const Path path(settings_.directory, '/', file.name);
  if (platform::identityOf(AT_FDCWD, path.text()).inode == file.inode)
    platform::removeFile(AT_FDCWD, path.text());
  giveBack(file.bytes);
}

} // namespace weft::writer
