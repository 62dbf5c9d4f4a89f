#include "writer/ThreadQueues.h"

#include "common/format/FollowEvents.h"
#include "common/format/Holes.h"
#include "runtime/support/Allocator.h"

namespace weft::writer {
namespace {

using format::RawBuffer;

// A hook that has not resumed after its thread filled this many is given up on.
constexpr std::size_t MaxBuffersBehindHole = 256;

} // namespace

ThreadQueues::~ThreadQueues() {
  for (Queue *queue : queues_)
    destroy(queue);
}

ThreadQueues::Queue **ThreadQueues::placeOf(std::uint32_t thread) const {
  return std::ranges::lower_bound(queues_, thread, {}, &Queue::thread);
}

ThreadQueues::Queue *ThreadQueues::find(std::uint32_t thread) const {
  Queue **const place = placeOf(thread);
  return place != queues_.end() && (*place)->thread == thread ? *place : nullptr;
}

ThreadQueues::Queue *ThreadQueues::add(std::uint32_t thread) {
  Queue *const queue = queues_.reserveMore(1) ? create<Queue>(thread) : nullptr;
  if (!queue)
    return nullptr;
  Queue **const place = placeOf(thread);
  queues_.push(queue);
  std::rotate(place, queues_.end() - 1, queues_.end());
  return queue;
}

void ThreadQueues::markReady(Queue &queue) {
  if (!queue.isReady && !queue.isClaimed && !queue.arrived.empty())
    queue.isReady = ready_.push(&queue);
}

void ThreadQueues::collect() {
  batch_.clear();
  buffers_.channel().full.takeAll(buffers_.buffers(), batch_);
  for (RawBuffer *buffer : batch_) {
    const std::uint32_t thread = buffer->header.thread.number;
    Queue *queue = find(thread);
    if (!(queue || (queue = add(thread))) || !queue->arrived.push(buffer))
      return buffers_.channel().stop(ENOMEM);
    markReady(*queue);
  }
}

ThreadQueues::Queue *ThreadQueues::claim() {
  if (ready_.empty())
    return nullptr;
  Queue &queue = *ready_[0];
  ready_.dropFirst(1);
  queue.isReady = false;
  queue.isClaimed = true;
  queue.mutex.lock();
  if (!queue.waiting.append(queue.arrived.span()))
    buffers_.channel().stop(ENOMEM);
  queue.arrived.clear();
  return &queue;
}

void ThreadQueues::drain(Queue &queue, ChunkWriter &chunks) {
  Channel &channel = buffers_.channel();
  while (!queue.waiting.empty() && channel.lossReason() == 0) {
    const Buffers waiting = queue.waiting.span();
    const bool threadIsOver = waiting.back()->header.endsThread != 0;
    const bool givesUp = waiting.size() >= MaxBuffersBehindHole && mayStillBeWritten(waiting);
    std::size_t count = givesUp;
    while (count < std::min(waiting.size(), MaxBuffersPerChunk) &&
           (threadIsOver || !mayStillBeWritten(waiting.subspan(count))))
      ++count;
    if (count == 0)
      break;

    Buffers rest = waiting.first(count);
    if (const int failure = chunks.writeChunk(trace_, queue.progress, rest, /*areFull=*/true)) {
      channel.stop(failure);
      break;
    }
    count -= rest.size();
    if (givesUp) {
      wipe(*waiting[0], 0);
      ++queue.abandoned;
    }
    for (RawBuffer *buffer : waiting.first(count).subspan(givesUp))
      buffers_.release(*buffer);
    queue.waiting.dropFirst(count);
    queue.hasEnded = threadIsOver && queue.waiting.empty();
    buffers_.announceSupply();
  }
  queue.mutex.unlock();
}

void ThreadQueues::unclaim(Queue &queue) {
  queue.isClaimed = false;
  // The process makes up for them with more buffers.
  const auto stuck = queue.waiting.size() + queue.abandoned;
  if (stuck != queue.stuck || buffers_.channel().lossReason() != 0) {
    buffers_.channel().stuckBuffers +=
        static_cast<std::uint32_t>(stuck - std::exchange(queue.stuck, stuck));
    buffers_.announceSupply();
  }
  if (!queue.hasEnded || !queue.arrived.empty())
    return markReady(queue);
  Queue **const place = placeOf(queue.thread);
  queues_.erase(place, place + 1);
  destroy(&queue);
}

void ThreadQueues::listOpenCalls(std::uint32_t thread, Array<format::RawSlot> &calls) {
  Queue *const queue = find(thread);
  if (!queue)
    return;
  const Lock lock(queue->mutex);
  const format::ThreadHistory &history = queue->progress.history;
  format::ShadowStack stack;
  copyOpenCalls(history.stack, stack);
  for (const Array<RawBuffer *> *list : {&queue->waiting, &queue->arrived})
    for (const RawBuffer *buffer : *list)
      if (buffer->header.sequence >= queue->progress.nextBuffer)
        follow(stack, buffer->slots, history.lastTick);
  static_assert(format::MaxRestatingSlots * sizeof(format::RawSlot) <= Channel::DataBytes);
  if (calls.reserveMore(format::MaxRestatingSlots))
    calls.resize(restate(stack, calls.data()) - calls.data());
}

int ThreadQueues::writeRest(ChunkWriter &chunks) {
  // No more is claimed while the caller has its lock, so this waits for the last drain.
  ready_.clear();
  for (Queue *queue : queues_)
    const Lock lock(queue->mutex);
  return forEachThread(buffers_.buffers(), [&](std::uint32_t thread, Buffers buffers) {
    ThreadProgress fresh;
    Queue *const queue = find(thread);
    return chunks.writeRest(trace_, queue ? queue->progress : fresh, buffers);
  });
}

} // namespace weft::writer
