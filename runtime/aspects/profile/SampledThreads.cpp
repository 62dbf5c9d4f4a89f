#include "runtime/aspects/profile/SampledThreads.h"

#include "common/abi/Control.h"
#include "runtime/platform/CpuTimers.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/RawThreads.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/Report.h"

namespace weft {

SampledThreads::Thread *SampledThreads::placeOf(std::uint32_t id) const {
  return std::ranges::lower_bound(threads_, id, {}, &Thread::id);
}

void SampledThreads::restartTimer(Thread &thread) {
  if (thread.timer >= 0)
    platform::deleteTimer(thread.timer);
  thread.timer = periodNs_ ? platform::startCpuTimer(thread.id, control::Signal, periodNs_) : -1;
  if (periodNs_ && thread.timer < 0 && platform::threadExists(thread.id) &&
      !std::exchange(toldOfFailure_, true))
    report(
        Message().add("a thread is not sampled, because it gets no timer: %s; raise `ulimit -i`, "
                      "or allow timer_create",
                      platform::errorText(-thread.timer)));
}

void SampledThreads::setPeriod(std::uint64_t periodNs) {
  if (std::exchange(periodNs_, periodNs) == periodNs)
    return;
  for (Thread &thread : threads_)
    restartTimer(thread);
  if (periodNs == 0)
    threads_.clear();
}

void SampledThreads::dropEnded() {
  threads_.eraseIf([](const Thread &thread) {
    const bool hasEnded = !platform::threadExists(thread.id);
    if (hasEnded && thread.timer >= 0)
      platform::deleteTimer(thread.timer);
    return hasEnded;
  });
  countAfterDropping_ = threads_.size();
}

// A known id may have been an ended thread's, so its timer is made again.
void SampledThreads::add(std::uint32_t id, bool isNew) {
  if (threads_.size() > 2 * countAfterDropping_ + 8)
    dropEnded();
  if (periodNs_ == 0 || !threads_.reserveMore(1))
    return;
  const std::uint64_t now = platform::threadCpuNs(id);
  Thread *const thread = placeOf(id);
  if (thread == threads_.end() || thread->id != id) {
    threads_.push({id, -1, now, isNew});
    std::rotate(thread, threads_.end() - 1, threads_.end());
  } else if (isNew || thread->sampledUpToNs > now) {
    *thread = {id, thread->timer, now, isNew};
  }
  restartTimer(*thread);
}

void SampledThreads::addThisThread(bool isNew) { add(platform::threadId(), isNew); }

bool SampledThreads::hasThisThread() const {
  return std::ranges::binary_search(threads_, platform::threadId(), {}, &Thread::id);
}

void SampledThreads::addMissedThreads() {
  dropEnded();
  if (platform::liveThreadCount() <= threads_.size())
    return;
  Array<std::uint32_t> ids;
  platform::runWithSpareDescriptors(
      [](void *list) { return platform::listThreads(*static_cast<Array<std::uint32_t> *>(list)); },
      &ids);
  for (const std::uint32_t id : ids)
    if (const Thread *const known = placeOf(id); known == threads_.end() || known->id != id)
      add(id, /*isNew=*/false);
}

void SampledThreads::restartInChild() {
  abandon(threads_);
  countAfterDropping_ = 0;
  addThisThread(/*isNew=*/true);
}

// The time after a thread's last sample is never seen. On average that is what its first sample
// lacks of a tick, so counting the first as a whole tick keeps short threads' share right.
std::uint64_t SampledThreads::takeElapsed() {
  const std::uint32_t id = platform::threadId();
  Thread *const thread = placeOf(id);
  if (thread == threads_.end() || thread->id != id)
    return 0;
  const std::uint64_t now = platform::threadCpuNs(id);
  const std::uint64_t elapsed = now - std::min(now, std::exchange(thread->sampledUpToNs, now));
  return std::exchange(thread->awaitsFirstSample, false)
             ? std::max(elapsed, platform::kernelTickNs())
             : elapsed;
}

} // namespace weft
