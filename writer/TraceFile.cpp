#include "writer/TraceFile.h"

#include "common/format/BlockBuilder.h"
#include "writer/Locks.h"

namespace weft::writer {

int TraceFile::create(const Path &stem, bool isRing) {
  for (std::uint32_t number = 1; number == 1 || descriptor_.failure() == EEXIST; ++number) {
    path_ = number == 1 ? Path(stem, ".weft") : Path(stem, '.', number, ".weft");
    descriptor_ = platform::Descriptor(platform::createFile(AT_FDCWD, path_.text()));
  }
  lockFile(descriptor_.get(), LOCK_EX);
  header_ = format::newFileHeader();
  header_.isRing = isRing;
  return descriptor_.failure();
}

int TraceFile::write(Bytes blocks) {
  if (isFinishing_)
    disk_.takeRegardless(blocks.size());
  else if (const int failure = disk_.take(descriptor_.get(), blocks.size()))
    return failure;
  const int failure = -platform::writeAt(descriptor_.get(), blocks, size_);
  if (failure) {
    platform::truncateFile(descriptor_.get(), size_);
    disk_.giveBack(blocks.size());
  } else {
    size_ += blocks.size();
  }
  return failure;
}

int TraceFile::restartIfTruncated() {
  const platform::FileStatus status = platform::statusOf(descriptor_.get());
  if (status.isDeleted)
    return format::TraceWasDeleted;
  if (status.size >= size_)
    return 0;
  header_.lostEvents += 2 * std::exchange(calls_, 0);
  disk_.giveBack(std::exchange(size_, 0));
  platform::truncateFile(descriptor_.get(), 0);
  std::ranges::copy(format::bytesOf(header_), lasting_.data());
  return write(lasting_.span());
}

int TraceFile::appendLasting(Bytes blocks) {
  const Lock lock(mutex_);
  const std::size_t known = lasting_.size();
  // The header goes with the first blocks, so that no reader finds it alone.
  if (known == 0)
    lasting_.append(format::bytesOf(header_));
  int failure = restartIfTruncated();
  lasting_.append(blocks);
  failure = failure ? failure : lasting_.failed() ? ENOMEM : write(lasting_.span().subspan(known));
  if (failure)
    lasting_.resize(known);
  return failure;
}

int TraceFile::append(Bytes blocks, std::uint64_t calls) {
  const Lock lock(mutex_);
  int failure = restartIfTruncated();
  failure = failure ? failure : write(blocks);
  calls_ += failure ? 0 : calls;
  return failure;
}

int TraceFile::finish(std::uint64_t lostEvents, int lossReason) {
  const Lock lock(mutex_);
  header_.state = format::FileState::Finished;
  header_.finishedSize = size_;
  header_.lostEvents += lostEvents;
  header_.lossReason = lossReason;
  return -platform::writeAt(descriptor_.get(), format::bytesOf(header_), 0);
}

int TraceFile::check() const {
  return platform::statusOf(descriptor_.get()).isDeleted ? format::TraceWasDeleted : 0;
}

KeptFile TraceFile::asKept() const {
  KeptFile kept{.inode = platform::identityOf(descriptor_.get()).inode, .bytes = size_};
  std::ranges::copy(path_.name(), kept.name);
  return kept;
}

} // namespace weft::writer
