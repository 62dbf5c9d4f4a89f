#include "runtime/aspects/profile/LogWriter.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/platform/Sockets.h"

#include <bit>

namespace weft {
namespace {

using profile::LogHeader;
using profile::Record;

constexpr std::size_t FirstChunkBytes = 64 << 10, LargestLog = 1 << 30;

struct Request {
  std::uint64_t collector;
  void *firstPage = nullptr;
  std::uint64_t bytes = 0;
};

int fetchMemory(void *pointer) {
  Request &request = *static_cast<Request *>(pointer);
  const platform::Descriptor socket =
      platform::connectTo(profile::CollectorPrefix, request.collector);
  if (socket.failure())
    return socket.failure();
  const platform::Descriptor memory = platform::receiveDescriptor(socket.get());
  if (memory.failure())
    return memory.failure();
  request.bytes = platform::statusOf(memory.get()).size;
  request.firstPage = platform::mapFile(memory.get(), 0, platform::pageBytes());
  return request.firstPage ? 0 : ENOMEM;
}

} // namespace

bool LogWriter::openPrivate() {
  maxBytes_ = LargestLog;
  return open();
}

int LogWriter::openShared(std::uint64_t collector) {
  Request request{collector};
  if (const int failure = platform::runWithSpareDescriptors(fetchMemory, &request))
    return failure;
  nextPage_ = static_cast<std::uint8_t *>(request.firstPage);
  maxBytes_ = static_cast<std::size_t>(std::min<std::uint64_t>(request.bytes, LargestLog));
  return open() ? 0 : ENOMEM;
}

bool LogWriter::open() {
  if (!addChunk(FirstChunkBytes))
    return false;
  header().version = profile::LogVersion;
  publish(sizeof(LogHeader));
  return true;
}

void LogWriter::close() {
  for (const auto chunk : std::span(chunks_, chunkCount_))
    platform::detachFromFile(chunk.data(), chunk.size());
  if (nextPage_)
    platform::unmapPages(nextPage_, platform::pageBytes());
  *this = {};
}

bool LogWriter::addChunk(std::size_t least) {
  const std::size_t size = std::bit_ceil(std::max(least, mappedBytes_));
  if (size > maxBytes_ - mappedBytes_)
    return false;
  auto *const chunk = static_cast<std::uint8_t *>(
      nextPage_ ? platform::extendFileMapping(nextPage_, size + platform::pageBytes())
                : platform::mapPages(size));
  if (!chunk)
    return false;
  nextPage_ = nextPage_ ? chunk + size : nullptr;
  if (!room_.empty()) {
    *reinterpret_cast<Record *>(room_.data()) = {profile::Kind::Padding,
                                                 static_cast<std::uint32_t>(room_.size())};
    publish(room_.size());
  }
  room_ = chunks_[chunkCount_] = {chunk, size};
  ++chunkCount_;
  mappedBytes_ += size;
  return true;
}

void LogWriter::publish(std::size_t size) {
  room_ = room_.subspan(size);
  std::atomic_ref(header().bytes)
      .store(static_cast<std::uint32_t>(mappedBytes_ - room_.size()), std::memory_order_release);
}

Record *LogWriter::appendRecord(Record &record, std::size_t size,
                                std::initializer_list<std::string_view> texts, std::size_t zeros) {
  std::size_t whole = size + zeros;
  for (const std::string_view text : texts)
    whole += text.size() + 1;
  whole = (whole + alignof(Record) - 1) & -alignof(Record);
  if (whole > room_.size() && !addChunk(whole)) {
    header().flags |= LogHeader::RanOutOfMemory;
    return nullptr;
  }
  record.bytes = static_cast<std::uint32_t>(whole);
  auto *const placed = reinterpret_cast<Record *>(room_.data());
  std::uint8_t *next = std::copy_n(reinterpret_cast<std::uint8_t *>(&record), size, room_.data());
  for (const std::string_view text : texts)
    next = std::copy(text.begin(), text.end(), next) + 1;
  publish(whole);
  return placed;
}

void LogWriter::copyTo(Array<std::uint8_t> &bytes) const {
  for (const auto chunk : std::span(chunks_, chunkCount_))
    bytes.append(chunk.first(std::min(chunk.size(), mappedBytes_ - room_.size() - bytes.size())));
}

} // namespace weft
