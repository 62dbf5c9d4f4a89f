#include "runtime/record/TraceFile.h"

#include "common/format/BlockBuilder.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/Pages.h"
#include "runtime/support/Allocator.h"

#include <cerrno>
#include <cstdio>

namespace weft {
namespace {

constexpr std::uint64_t BufferAlignment = 4096;
// Leaves room in a file name for the number, and for the marks of a temporary file.
constexpr int MaxStemBytes = 230;

// Written, not just reserved: a full disk must fail here, and not raise SIGBUS in a hook.
int writeZeros(int descriptor, std::uint64_t begin, std::uint64_t end) {
  static std::uint8_t zeros[64 << 10];
  int result = 0;
  for (; begin < end && result == 0; begin += sizeof zeros)
    result = platform::writeAt(descriptor, {zeros, std::min(sizeof zeros, end - begin)}, begin);
  return -result;
}

} // namespace

int TraceFile::create(int directory, std::string_view stem, bool isRing) {
  directory_ = directory;
  const int stemBytes = std::min(static_cast<int>(stem.size()), MaxStemBytes);
  std::snprintf(name_, sizeof name_, "%.*s.weft", stemBytes, stem.data());
  for (unsigned number = 2; (descriptor_ = platform::createFile(directory, name_)) == -EEXIST;)
    std::snprintf(name_, sizeof name_, "%.*s.%u.weft", stemBytes, stem.data(), number++);
  if (descriptor_ < 0)
    return -descriptor_;
  inode_ = platform::identityOf(descriptor_).inode;
  unmappedHeader_ = format::newFileHeader();
  unmappedHeader_.isRing = isRing;
  const int failure = append(format::bytesOf(unmappedHeader_));
  if (failure)
    remove();
  return failure;
}

int TraceFile::append(std::span<const std::uint8_t> blocks) {
  const int failure = -platform::writeAt(descriptor_, blocks, size_);
  if (failure)
    platform::truncateFile(descriptor_, size_);
  else
    size_ += blocks.size();
  return failure;
}

void *TraceFile::map(std::uint64_t offset, std::size_t bytes, std::uint64_t blockBegin) {
  void *const memory = platform::mapFile(descriptor_, offset, bytes);
  const Mapping *const mapping =
      memory ? weft::create<Mapping>(mappings_, memory, bytes, blockBegin, offset + bytes)
             : nullptr;
  if (!mapping)
    return nullptr;
  __atomic_store_n(&mappings_, mapping, __ATOMIC_RELEASE);
  return memory;
}

int TraceFile::mapHeader() {
  mappedHeader_ = static_cast<format::FileHeader *>(
      map(0, sizeof(format::FileHeader), sizeof(format::FileHeader)));
  return mappedHeader_ ? 0 : ENOMEM;
}

int TraceFile::addBuffers(std::size_t count, std::span<format::RawBuffer> &buffers) {
  const std::uint64_t payload = size_ + sizeof(format::BlockHeader);
  const std::uint64_t first = (payload + BufferAlignment - 1) / BufferAlignment * BufferAlignment;
  const std::uint64_t end = first + count * format::BufferBytes;
  const auto header = format::buffersBlockHeader(static_cast<std::uint32_t>(end - payload));
  // The size comes first, so that the block is whole if we are killed while filling it.
  int failure = -platform::writeAt(descriptor_, format::bytesOf(header), size_);
  failure = failure ? failure : -platform::truncateFile(descriptor_, end);
  failure = failure ? failure : writeZeros(descriptor_, payload, end);
  void *const memory = failure ? nullptr : map(first, end - first, size_);
  if (!memory) {
    platform::truncateFile(descriptor_, size_);
    return failure ? failure : ENOMEM;
  }
  size_ = end;
  buffers = {static_cast<format::RawBuffer *>(memory), count};
  return 0;
}

int TraceFile::markFinished(int descriptor, std::uint64_t size) {
  format::FileHeader finished = header();
  finished.state = format::FileState::Finished;
  finished.finishedSize = size;
  return -platform::writeAt(descriptor, format::bytesOf(finished), 0);
}

int TraceFile::finish() {
  const int failure = markFinished(descriptor_, size_);
  if (!failure && mappings_)
    compact();
  return failure;
}

int TraceFile::copyWithoutBuffers(int copy, std::uint64_t &size) const {
  Array<const Mapping *> gaps;
  for (const Mapping *mapping = mappings_; mapping; mapping = mapping->earlier)
    gaps.push(mapping);
  Array<std::uint8_t> piece;
  if (gaps.failed() || !piece.resize(256 << 10))
    return -ENOMEM;
  int result = 0;
  for (std::uint64_t next = 0; next < size_ && result == 0;) {
    const std::uint64_t end = gaps.empty() ? size_ : gaps.back()->blockBegin;
    if (next == end) {
      next = gaps.back()->blockEnd;
      gaps.pop();
      continue;
    }
    const auto bytes = piece.span().first(std::min<std::uint64_t>(piece.size(), end - next));
    result = platform::readAt(descriptor_, bytes, next);
    result = result ? result : platform::writeAt(copy, bytes, size);
    next += bytes.size();
    size += bytes.size();
  }
  return result;
}

// The file is whole under its name at every instant. If this fails, it is merely larger.
void TraceFile::compact() {
  char temporary[MaxNameBytes + 8];
  std::snprintf(temporary, sizeof temporary, ".%s.tmp", name_);
  const int copy = platform::createFile(directory_, temporary);
  if (copy < 0)
    return;
  std::uint64_t size = 0;
  // A program that has changed user must not hand the trace to the new one.
  if (!platform::haveOneOwner(copy, descriptor_) || copyWithoutBuffers(copy, size) != 0 ||
      markFinished(copy, size) != 0 || !stillHasItsName() ||
      platform::replaceFile(directory_, temporary, name_) != 0)
    platform::removeFile(directory_, temporary);
  platform::closeFile(copy);
}

bool TraceFile::stillHasItsName() const {
  return inode_ != 0 && platform::identityOf(directory_, name_).inode == inode_;
}

void TraceFile::remove() {
  if (stillHasItsName())
    platform::removeFile(directory_, name_);
}

void TraceFile::close() {
  if (descriptor_ >= 0)
    platform::closeFile(std::exchange(descriptor_, -1));
}

} // namespace weft
