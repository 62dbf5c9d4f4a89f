// One thread's counts and times. Its hooks only append events, which are added up in batches.
#pragma once

#include "common/format/ShadowStack.h"
#include "runtime/core/Frame.h"
#include "runtime/platform/Clock.h"
#include "runtime/platform/Cpu.h"
#include "runtime/support/Mutex.h"

namespace weft {

struct ProfileClock {
  bool isCycleCounter = false;

  std::uint64_t read() const {
    return isCycleCounter ? platform::readCycleCounter() : platform::monotonicNs();
  }
};

// Times are in ticks. A recursive function's total counts only its outermost calls.
struct FunctionTotals {
  std::uint32_t function;
  std::uint64_t calls;
  std::uint64_t total;
  std::uint64_t self;
};

class ThreadProfile {
public:
  void adopt(const ProfileClock &clock);
  void forked();

  // A signal handler may interrupt this anywhere, and even empty the batch. So `next_` is only a
  // hint, and an event goes into the first slot from there that it can take.
  void add(std::uint64_t event, const Frame * /*frame*/) {
    for (std::size_t index = next_.load(std::memory_order_relaxed);; ++index) {
      if (index >= BatchEvents) [[unlikely]] {
        emptyBatch();
        index = 0;
      }
      if (platform::replaceUninterrupted(batch_[index].what, 0, event)) [[likely]] {
        next_.store(index + 1, std::memory_order_relaxed);
        std::atomic_ref(batch_[index].ticks).store(clock_.read(), std::memory_order_relaxed);
        return;
      }
    }
  }

  // Ends the open calls and appends the totals. The thread may run on, but is no longer counted.
  // False if memory ran out at some time. It needs a RuntimeScope.
  bool finish(bool threadIsAlive, Array<FunctionTotals> &out);

private:
  static constexpr std::size_t BatchEvents = 2048;
  static constexpr std::size_t PageFunctions = 32;

  struct Tally {
    FunctionTotals totals;
    std::uint64_t openCalls;
    std::uint64_t openedAt; // the outermost of them
  };

  struct Page {
    Tally tallies[PageFunctions];
  };

  [[gnu::noinline]] void emptyBatch();
  void addUpBatch();
  std::size_t addUpPlainEvents(std::size_t index);
  void advanceTo(std::uint64_t ticks);
  Tally &tallyOf(std::uint32_t function);
  Tally &newTally(std::uint32_t function);
  void open(std::uint32_t function, bool isNewCall);
  void close();
  template <class Visit> void forEachTally(Visit visit);

  std::atomic<std::size_t> next_ = 0;
  ProfileClock clock_;

  // Guards the rest against the thread that prints the profile.
  Mutex mutex_;
  bool isFinished_ = false;
  bool failed_ = false;
  // The thread's time leaves out what adding up took.
  std::uint64_t now_ = 0;
  std::uint64_t ticksLeftOut_ = 0;
  format::ShadowStack stack_;
  Array<Tally *> open_;
  Array<Page *> pages_;
  Tally spare_{};
  format::RawEvent batch_[BatchEvents];
};

} // namespace weft
