// A lock for threads that are inside a RuntimeScope. Zero bytes are a valid one.
//
// None is held across fork. A child may so inherit one that a vanished thread held, and takes it
// over. What it guards must then be usable as it is, or be put right by the lock's `repair`.
#pragma once

#include "runtime/platform/Threads.h"
#include "runtime/support/Fork.h"

namespace weft {

class Mutex {
public:
  constexpr Mutex() = default;
  constexpr explicit Mutex(void (*repair)()) : repair_(repair) {}

  void lock() {
    const std::uint32_t own = forkGeneration.load(std::memory_order_relaxed) << StateBits;
    std::uint32_t seen = 0;
    if (word_.compare_exchange_strong(seen, own | Held, std::memory_order_acquire))
      return;
    while ((seen = word_.exchange(own | Awaited, std::memory_order_acquire)) != 0) {
      if (seen >> StateBits != own >> StateBits)
        return repair_ ? repair_() : void();
      platform::waitWhile(word_, own | Awaited);
    }
  }
  // False if another thread has it.
  bool tryLock() {
    const std::uint32_t own = forkGeneration.load(std::memory_order_relaxed) << StateBits;
    std::uint32_t seen = 0;
    if (word_.compare_exchange_strong(seen, own | Held, std::memory_order_acquire))
      return true;
    if (seen >> StateBits == own >> StateBits)
      return false;
    lock();
    return true;
  }
  void unlock() {
    if (word_.exchange(0, std::memory_order_release) & Awaited)
      platform::wakeOne(word_);
  }

private:
  enum : std::uint32_t { Held = 1, Awaited = 2, StateBits = 2 };
  // Zero if free. Otherwise the state, and above it the holder's forkGeneration.
  std::atomic<std::uint32_t> word_ = 0;
  void (*repair_)() = nullptr;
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

} // namespace weft
