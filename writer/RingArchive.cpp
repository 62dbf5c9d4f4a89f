#include "writer/RingArchive.h"

#include "common/format/FollowEvents.h"
#include "common/format/Holes.h"
#include "runtime/support/Allocator.h"

namespace weft::writer {
namespace {

using format::RawBuffer;

std::uint32_t ownerOf(const RawBuffer &buffer) {
  return __atomic_load_n(&buffer.header.thread.number, __ATOMIC_ACQUIRE);
}

void empty(RawBuffer &place) { __atomic_store_n(&place.header.usedBytes, 0, __ATOMIC_SEQ_CST); }

} // namespace

RingArchive::~RingArchive() {
  for (Thread *thread : threads_)
    destroy(thread);
}

RingArchive::Thread *RingArchive::find(std::uint32_t number) const {
  Thread **const found = std::ranges::find(threads_, number, &Thread::number);
  return found != threads_.end() ? *found : nullptr;
}

void RingArchive::catchUp(ChunkWriter &chunks) {
  Array<RawBuffer *> filled;
  for (Word &notice : buffers_.channel().filled)
    if (const std::size_t index = notice ? notice.exchange(0) - 1U : UINT32_MAX;
        index < buffers_.buffers().size())
      filled.push(buffers_.buffers()[index]);
  forEachThread(filled.span(), [&](std::uint32_t number, Buffers own) {
    Thread *thread = find(number);
    if (!thread && threads_.reserveMore(1) && (thread = create<Thread>(number)))
      threads_.push(thread);
    for (RawBuffer *buffer : thread ? own : Buffers())
      add(*thread, buffer, chunks);
    return 0;
  });
}

void RingArchive::add(Thread &thread, RawBuffer *buffer, ChunkWriter &chunks) {
  const std::uint32_t sequence = buffer->header.sequence;
  // The last slot is a hole in a buffer that the thread has begun to use again.
  if (sequence < thread.progress.nextBuffer || hasHole(*buffer))
    return;
  if (sequence != thread.progress.nextBuffer)
    giveUp(thread);
  Buffers one(&buffer, 1);
  const bool isEncoded = chunks.encodeChunk(thread.progress, one, /*areFull=*/true) == 0;
  std::atomic_thread_fence(std::memory_order_acquire);
  if (!isEncoded || ownerOf(*buffer) != thread.number || buffer->header.sequence != sequence ||
      !store(thread, chunks.encoded()))
    giveUp(thread);
}

bool RingArchive::store(Thread &thread, std::span<const std::uint8_t> chunk) {
  constexpr std::size_t Room = sizeof(RawBuffer::slots);
  if (thread.places.empty() || chunk.size() > Room - thread.places.back().usedBytes) {
    RawBuffer *const buffer =
        chunk.size() <= Room && thread.places.reserveMore(1) ? freePlaceFor(thread) : nullptr;
    if (!buffer)
      return false;
    buffer->header.chunksOf = thread.number;
    thread.places.push({buffer, 0});
  }
  Place &place = thread.places.back();
  std::ranges::copy(chunk, place.buffer->bytes() + place.usedBytes);
  place.usedBytes += chunk.size();
  __atomic_store_n(&place.buffer->header.usedBytes, static_cast<std::uint32_t>(place.usedBytes),
                   __ATOMIC_RELEASE);
  return true;
}

RawBuffer *RingArchive::freePlaceFor(Thread &thread) {
  if (thread.places.size() < mostPlaces_) {
    if (spare_.empty())
      forgetVanishedThreads(thread);
    if (!spare_.empty()) {
      RawBuffer *const spare = spare_.back();
      spare_.pop();
      return spare;
    }
    if (RawBuffer *const added = buffers_.addPlaceForChunks())
      return added;
  }
  if (thread.places.empty())
    return nullptr;
  RawBuffer *const oldest = thread.places[0].buffer;
  thread.places.dropFirst(1);
  empty(*oldest);
  return oldest;
}

void RingArchive::giveUp(Thread &thread) {
  for (const Place &place : thread.places) {
    empty(*place.buffer);
    spare_.push(place.buffer);
  }
  thread.places.clear();
  thread.progress = {};
}

// The process keeps the rings of only a few threads that have ended.
void RingArchive::forgetVanishedThreads(const Thread &busy) {
  Array<std::uint32_t> owners;
  for (const RawBuffer *buffer : buffers_.buffers())
    owners.push(ownerOf(*buffer));
  std::ranges::sort(owners);
  threads_.eraseIf([&](Thread *thread) {
    if (thread == &busy || owners.failed() || std::ranges::binary_search(owners, thread->number))
      return false;
    giveUp(*thread);
    destroy(thread);
    return true;
  });
}

int RingArchive::writeRings(TraceFile &file, Buffers rings, ChunkWriter &chunks) const {
  return forEachThread(rings, [&](std::uint32_t number, Buffers own) {
    ThreadProgress progress;
    const Thread *const thread = find(number);
    if (thread && !thread->places.empty() &&
        own[0]->header.sequence <= thread->progress.nextBuffer) {
      for (const Place &place : thread->places)
        if (const int failure = file.append({place.buffer->bytes(), place.usedBytes}))
          return failure;
      const ThreadProgress &kept = thread->progress;
      progress = {{.lastTick = kept.history.lastTick}, kept.chunks, kept.nextBuffer};
      copyOpenCalls(kept.history.stack, progress.history.stack);
      progress.history.stack.copyParked(kept.history.stack);
    }
    return chunks.writeRest(file, progress, own);
  });
}

} // namespace weft::writer
