// Gives each thread a timer on its own CPU time.
//
// Unlike a timer for the whole process, these signal only a thread that is running, so no sleep or
// wait ends early. The sampler's lock guards all of this.
#pragma once

#include "common/support/Array.h"

#include <cstdint>

namespace weft {

class SampledThreads {
public:
  // Restarts the timers if the period changes, and deletes them if it is zero.
  void setPeriod(std::uint64_t periodNs);
  // `isNew` says that it has only just started.
  void addThisThread(bool isNew);
  bool hasThisThread() const;
  // Those that /proc lists. It costs little if there are none.
  void addMissedThreads();
  // The parent's threads and timers are gone.
  void restartInChild();

  // The CPU time that a sample of this thread stands for, if it is taken now.
  std::uint64_t takeElapsed();

private:
  struct Thread {
    std::uint32_t id;
    int timer; // negative if it has none
    std::uint64_t sampledUpToNs;
    bool awaitsFirstSample;
  };

  Thread *placeOf(std::uint32_t id) const;
  void add(std::uint32_t id, bool isNew);
  void restartTimer(Thread &thread);
  void dropEnded();

  Array<Thread> threads_; // by id
  std::size_t countAfterDropping_ = 0;
  std::uint64_t periodNs_ = 0;
  bool toldOfFailure_ = false;
};

} // namespace weft
