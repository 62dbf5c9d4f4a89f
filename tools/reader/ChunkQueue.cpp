#include "tools/reader/ChunkQueue.h"

namespace weft::reader {

ChunkQueue::ChunkQueue(std::vector<Job> jobs) : jobs_(std::move(jobs)) {
  // Decoding is about half of the work, so more helpers would only wait.
  constexpr unsigned MostThreads = 3;
  const unsigned threads =
      jobs_.size() < slots_.size() ? 1 : std::min(std::thread::hardware_concurrency(), MostThreads);
  try {
    while (workers_.size() + 1 < threads)
      workers_.emplace_back([this] { work(); });
  } catch (const std::system_error &) {
    return; // next() does whatever nobody else has begun
  }
}

ChunkQueue::~ChunkQueue() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  slotFreed_.notify_all();
  for (std::thread &worker : workers_)
    worker.join();
}

const DecodedChunk *ChunkQueue::next() {
  std::unique_lock lock(mutex_);
  released_ = taken_;
  // Waking a helper costs as much as a small chunk does, so let work build up first.
  if (started_ - released_ <= slots_.size() / 2)
    slotFreed_.notify_all();
  Slot &slot = slots_[taken_++ % slots_.size()];
  while (!slot.ready) {
    if (canStartJob())
      doJob(lock);
    else
      slotReady_.wait(lock);
  }
  slot.ready = false;
  if (slot.error)
    std::rethrow_exception(slot.error);
  return slot.intact ? &slot.chunk : nullptr;
}

void ChunkQueue::doJob(std::unique_lock<std::mutex> &lock) {
  const Job &job = jobs_[started_];
  Slot &slot = slots_[started_++ % slots_.size()];
  lock.unlock();
  try {
    slot.intact = job.source->decode(*job.entry, slot.chunk);
  } catch (...) {
    slot.error = std::current_exception();
  }
  lock.lock();
  slot.ready = true;
  slotReady_.notify_one();
}

void ChunkQueue::work() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (canStartJob())
      doJob(lock);
    else
      slotFreed_.wait(lock);
  }
}

} // namespace weft::reader
