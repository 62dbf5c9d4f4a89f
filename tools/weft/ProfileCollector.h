// Hands out the shared memory in which processes keep their profiles; see common/profile/Log.h.
#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>
#include <sys/types.h>
#include <thread>
#include <vector>

namespace weft {

using ProfileLog = std::vector<std::uint8_t>;

// It serves on a thread of its own, which takes no signals.
class ProfileCollector {
public:
  // It serves only this process, or without one the processes that `weft` starts.
  explicit ProfileCollector(pid_t only = 0);
  ProfileCollector(const ProfileCollector &) = delete;
  ProfileCollector &operator=(const ProfileCollector &) = delete;
  ~ProfileCollector();

  // For the aspect's `collector=`.
  std::uint64_t number() const { return number_; }

  // Tells the processes to stop, and returns their logs in the order in which they began.
  std::vector<ProfileLog> finish();

private:
  struct SharedLog {
    pid_t process;
    std::size_t index; // in logs_
    std::uint8_t *bytes;
  };

  void serve();
  void admit(int peer);
  void take(const SharedLog &shared);

  const pid_t only_;
  const std::uint64_t number_;
  const std::size_t logBytes_;
  const int listener_;
  std::vector<SharedLog> shared_;
  std::vector<ProfileLog> logs_;
  std::atomic<bool> isFinished_ = false;
  std::thread thread_;
};

template <class Run> std::thread threadWithoutSignals(Run run) {
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &original);
  std::thread thread(std::move(run));
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  return thread;
}

// A zombie has ended too.
bool processHasEnded(pid_t process);

} // namespace weft
