#include "writer/BufferFile.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/Sockets.h"
#include "writer/Locks.h"

#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/mman.h>

namespace weft::writer {
namespace {

using format::BufferBytes;
using platform::Descriptor;
using platform::intCall;
using platform::systemCall;

constexpr std::uint32_t XfsMagic = 0x58465342; // which old headers lack
constexpr std::size_t FirstBuffers = 2;
constexpr std::size_t MaxBuffersAtOnce = 32;

// A store to a mapped page raises SIGBUS if the file system needs a new block for it and has none,
// as one that copies on write does. These overwrite in place.
bool overwritesInPlace(int descriptor) {
  if (const std::uint32_t type = platform::fileSystemOf(descriptor).type;
      type != OVERLAYFS_SUPER_MAGIC)
    return type == EXT4_SUPER_MAGIC || type == XfsMagic || type == TMPFS_MAGIC;
  // An overlay hides what lies under it, but only a file system that copies on write has this flag.
  int flags = 0;
  systemCall(SYS_ioctl, descriptor, FS_IOC_GETFLAGS, &flags);
  flags |= FS_NOCOW_FL;
  systemCall(SYS_ioctl, descriptor, FS_IOC_SETFLAGS, &flags);
  flags = 0;
  systemCall(SYS_ioctl, descriptor, FS_IOC_GETFLAGS, &flags);
  return (flags & FS_NOCOW_FL) == 0;
}

// Written, not just reserved: a full disk must fail here, and not in a hook.
int writeZeros(int descriptor, std::uint64_t begin, std::uint64_t end) {
  static std::uint8_t zeros[BufferBytes];
  int result = 0;
  for (; begin < end && result == 0; begin += sizeof zeros)
    result = platform::writeAt(descriptor, zeros, begin);
  return -result;
}

// Another opening of the same file, which has locks of its own.
Descriptor reopen(int descriptor, const Path &path) {
  Descriptor other(intCall(SYS_openat, AT_FDCWD, path.text(), O_RDWR | O_NONBLOCK | O_LARGEFILE));
  if (!other.failure() && platform::identityOf(other.get()) != platform::identityOf(descriptor))
    return Descriptor(-ESTALE);
  return other;
}

// The path by which any process of this user reaches a descriptor of this thread.
Path pathOfDescriptor(int descriptor) {
  char thread[64] = {};
  systemCall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self", thread, sizeof thread - 1);
  return Path("/proc/", thread, "/fd/", static_cast<std::uint32_t>(descriptor));
}

} // namespace

BufferFile::~BufferFile() {
  if (channel_)
    platform::unmapPages(channel_, BufferBytes);
  for (format::RawBuffer *buffer : buffers_)
    platform::unmapPages(buffer, BufferBytes);
}

void BufferFile::chooseName(const Settings &settings, const TraceFile &trace) {
  path_ = Path(settings.directory, "/.", trace.path().name(), ".buffers");
  token_ = platform::randomNumber();
}

int BufferFile::create(const TraceFile &trace) {
  // The trace's name was free, so this can only be left over.
  platform::removeFile(AT_FDCWD, path_.text());
  isInMemory_ = !overwritesInPlace(trace.descriptor());
  descriptor_ = Descriptor(isInMemory_ ? intCall(SYS_memfd_create, "weft-buffers", 0)
                                       : platform::createFile(AT_FDCWD, path_.text()));
  if (const int failure = descriptor_.failure() ? descriptor_.failure() : addPlaces(1))
    return failure;
  channel_ = static_cast<Channel *>(platform::mapFile(descriptor_.get(), 0, BufferBytes));
  if (!channel_)
    return ENOMEM;
  std::ranges::copy(format::BufferFileMagic, channel_->header.magic);
  channel_->header.token = token_;
  // The last of the disk is better spent on one buffer than on none.
  return addBuffers(FirstBuffers) == 0 ? 0 : addBuffers(1);
}

Descriptor BufferFile::openForProcess() const {
  const Path own = pathOfDescriptor(descriptor_.get());
  Descriptor other = reopen(descriptor_.get(), isInMemory_ ? own : path_);
  lockFile(other.get(), LOCK_EX);
  // A reader finds memory by a link. A file is kept from being truncated by mistake.
  if (isInMemory_)
    systemCall(SYS_symlinkat, own.text(), AT_FDCWD, path_.text());
  else
    systemCall(SYS_fchmod, descriptor_.get(), 0400);
  return other;
}

bool BufferFile::awaitUnmapped() const { return lockFile(descriptor_.get(), LOCK_SH); }

int BufferFile::addPlaces(std::size_t count) {
  const std::uint64_t begin = places_ * BufferBytes, bytes = count * BufferBytes;
  if (const int failure = disk_.take(descriptor_.get(), bytes))
    return failure;
  const int failure = writeZeros(descriptor_.get(), begin, begin + bytes);
  if (failure) {
    platform::truncateFile(descriptor_.get(), begin);
    disk_.giveBack(bytes);
  } else {
    places_ += count;
  }
  return failure;
}

int BufferFile::addBuffers(std::size_t count, format::BufferContent content) {
  const std::size_t first = buffers_.size() + 1;
  if (const int failure = addPlaces(first + count - std::min(places_, first + count)))
    return failure;
  auto *const added = static_cast<format::RawBuffer *>(
      buffers_.reserveMore(count)
          ? platform::mapFile(descriptor_.get(), first * BufferBytes, count * BufferBytes)
          : nullptr);
  if (!added)
    return ENOMEM;
  for (std::size_t index = 0; index < count; ++index) {
    added[index].header.place = static_cast<std::uint32_t>(first + index);
    added[index].header.content = content;
    buffers_.push(&added[index]);
  }
  channel_->buffers = static_cast<std::uint32_t>(buffers_.size());
  return 0;
}

void BufferFile::growToWanted() {
  while (buffers_.size() < channel_->wantedBuffers && channel_->growthFailure == 0) {
    const std::size_t count =
        std::min<std::size_t>(channel_->wantedBuffers - buffers_.size(), MaxBuffersAtOnce);
    if (addBuffers(std::max<std::size_t>(count, 1)) != 0)
      channel_->growthFailure = addBuffers(1);
    announceSupply();
  }
}

format::RawBuffer *BufferFile::addPlaceForChunks() {
  if (addBuffers(1, format::BufferContent::Chunks) != 0)
    return nullptr;
  // The file may now be as large as a waiting process asked for, which must then ask again.
  announceSupply();
  return buffers_.back();
}

void BufferFile::addDrops(format::BlockBuilder &blocks) const {
  for (format::RawBuffer *buffer : buffers_)
    if (const std::size_t size = __atomic_load_n(&buffer->header.usedBytes, __ATOMIC_ACQUIRE);
        buffer->header.content == format::BufferContent::Drops && size != 0)
      blocks.addDrops({buffer->bytes(), std::min(size, sizeof buffer->slots)});
}

void BufferFile::release(format::RawBuffer &buffer) const {
  wipe(buffer);
  channel_->emptied.push(buffer);
}

void BufferFile::announceSupply() const {
  ++channel_->supply;
  if (channel_->isWaitingForBuffers)
    platform::wakeShared(channel_->supply, 1);
}

void BufferFile::remove() {
  platform::removeFile(AT_FDCWD, path_.text());
  disk_.giveBack(std::exchange(places_, 0) * BufferBytes);
}

} // namespace weft::writer
