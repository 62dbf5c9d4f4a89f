// A lock and an event for threads that are inside a RuntimeScope. Zero bytes are a valid one.
#pragma once

#include "runtime/platform/Threads.h"

namespace weft {

class Mutex {
public:
  void lock() {
    std::uint32_t expected = Free;
    if (state_.compare_exchange_strong(expected, Held, std::memory_order_acquire))
      return;
    while (state_.exchange(Awaited, std::memory_order_acquire) != Free)
      platform::waitWhile(state_, Awaited);
  }

  void unlock() {
    if (state_.exchange(Free, std::memory_order_release) == Awaited)
      platform::wakeOne(state_);
  }

private:
  enum : std::uint32_t { Free, Held, Awaited };

  std::atomic<std::uint32_t> state_ = Free;
};

class Lock {
public:
  explicit Lock(Mutex &mutex) : mutex_(mutex) { mutex_.lock(); }
  Lock(const Lock &) = delete;
  Lock &operator=(const Lock &) = delete;
  ~Lock() { mutex_.unlock(); }

private:
  Mutex &mutex_;
};

// A waiter reads count(), checks its condition, and waits with that count, so it misses nothing.
class Event {
public:
  std::uint32_t count() const { return count_.load(std::memory_order_acquire); }

  void wait(std::uint32_t count, std::uint64_t timeoutNs = platform::Forever) const {
    platform::waitWhile(count_, count, timeoutNs);
  }

  void announce() {
    count_.fetch_add(1, std::memory_order_release);
    platform::wakeAll(count_);
  }

  // For what only one waiter can have.
  void announceToOne() {
    count_.fetch_add(1, std::memory_order_release);
    platform::wakeOne(count_);
  }

private:
  std::atomic<std::uint32_t> count_ = 0;
};

} // namespace weft
