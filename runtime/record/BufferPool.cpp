#include "runtime/record/BufferPool.h"

#include "runtime/platform/Pages.h"

namespace weft {
namespace {

using format::RawBuffer;

// Waking the writer is a system call, and larger chunks compress better.
constexpr std::size_t BuffersPerWake = 8;

} // namespace

int BufferPool::growthFailure() const {
  return cannotMap_ ? ENOMEM : static_cast<int>(link_.channel()->growthFailure);
}

bool BufferPool::isExhausted() const {
  writer::Channel &channel = *link_.channel();
  return ranOut_ && channel.emptied.empty() && (channel.lossReason() != 0 || link_.isAbsent());
}

RawBuffer *BufferPool::takeAtHand(bool isBusy) {
  writer::Channel &channel = *link_.channel();
  const std::size_t known = free_.size();
  channel.emptied.takeAll(mapped_.span(), free_);
  returned_ += free_.size() - known;
  // The one that was used last is the likeliest to be in a cache.
  if (!free_.empty()) {
    RawBuffer *const buffer = free_.back();
    free_.pop();
    return buffer;
  }
  if (const std::size_t added = channel.buffers - mapped_.size(); added != 0 && !cannotMap_) {
    RawBuffer *const first = mapped_.reserveMore(added) ? link_.mapMore(added) : nullptr;
    cannotMap_ = !first;
    for (std::size_t index = 0; first && index < added; ++index)
      mapped_.push(first + index);
  }
  while (everUsed_ < mapped_.size() &&
         mapped_[everUsed_]->header.content != format::BufferContent::Events)
    ++everUsed_;
  if (everUsed_ == mapped_.size())
    return nullptr;
  RawBuffer *const fresh = mapped_[everUsed_++];
  if (isBusy)
    platform::expectWrites(fresh, &fresh->slots[RawBuffer::Capacity - 1], RawBuffer::Capacity);
  return fresh;
}

void BufferPool::askForMore(std::size_t limit) {
  writer::Channel &channel = *link_.channel();
  const std::size_t wanted = std::min(mapped_.size() + std::max<std::size_t>(mapped_.size() / 2, 2),
                                      limit + channel.stuckBuffers);
  if (!cannotMap_ && wanted > channel.wantedBuffers)
    channel.wantedBuffers = static_cast<std::uint32_t>(wanted);
  channel.ring();
}

RawBuffer *BufferPool::take(std::size_t limit, bool isBusy) {
  const Lock lock(mutex_);
  limit += takenForGood_;
  writer::Channel &channel = *link_.channel();
  for (;;) {
    const std::uint32_t supplied = channel.supply;
    RawBuffer *const buffer = takeAtHand(isBusy);
    ranOut_ = !buffer;
    if (!buffer ||
        (isBusy && free_.empty() && everUsed_ == channel.buffers && mapped_.size() < limit))
      askForMore(limit);
    if (buffer)
      return buffer;
    // With no buffer on its way back, recording cannot go on in what the file has.
    const bool isAnyComing = submitted_ > returned_ + channel.stuckBuffers;
    if (channel.lossReason() != 0 ||
        (growthFailure() != 0 && !isAnyComing && channel.supply == supplied))
      return nullptr;
    channel.isWaitingForBuffers = 1;
    const bool writerIsThere = link_.await(channel.supply, supplied);
    channel.isWaitingForBuffers = 0;
    if (!writerIsThere)
      return nullptr;
  }
}

RawBuffer *BufferPool::takeForGood() {
  ++takenForGood_;
  return take(NoLimit, /*isBusy=*/false);
}

void BufferPool::announceFilled(const RawBuffer &buffer) {
  writer::Channel &channel = *link_.channel();
  channel.filled[channel.filledSoFar++ % std::size(channel.filled)] = buffer.header.place;
  channel.ring();
}

void BufferPool::giveBack(RawBuffer &buffer) {
  const Lock lock(mutex_);
  free_.push(&buffer);
  ranOut_ = false;
}

void BufferPool::submit(RawBuffer &buffer) {
  writer::Channel &channel = *link_.channel();
  const std::size_t count = ++submitted_;
  channel.full.push(buffer);
  if (count % BuffersPerWake == 0 || channel.isWaitingForBuffers)
    channel.ring();
}

} // namespace weft
