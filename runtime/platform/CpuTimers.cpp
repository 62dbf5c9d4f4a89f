#include "runtime/platform/CpuTimers.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <charconv>
#include <csignal>
#include <ctime>
#include <fcntl.h>
#include <string_view>

namespace weft::platform {
namespace {

constexpr std::uint64_t Second = 1'000'000'000;

// As these calls take it on every CPU, whatever the C library's timespec is.
struct Duration {
  long seconds, nanoseconds;
};

std::uint64_t ask(long call, int clock) {
  Duration time{};
  systemCall(call, clock, &time);
  return time.seconds * Second + time.nanoseconds;
}

// What pthread_getcpuclockid gives, which takes no thread id.
int clockOf(std::uint32_t thread) {
  constexpr unsigned SchedulerTimeOfThread = 6;
  return static_cast<int>(~thread << 3 | SchedulerTimeOfThread);
}

} // namespace

std::uint64_t threadCpuNs(std::uint32_t thread) { return ask(SYS_clock_gettime, clockOf(thread)); }

std::uint64_t processCpuNs() { return ask(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID); }

std::uint64_t kernelTickNs() { return ask(SYS_clock_getres, CLOCK_MONOTONIC_COARSE); }

int startCpuTimer(std::uint32_t thread, int signal, std::uint64_t periodNs) {
  struct {
    void *value;
    int signal, notify;
    std::uint32_t thread;
    int unused[12];
  } const event{nullptr, signal, SIGEV_THREAD_ID, thread};
  int timer = 0;
  if (const int failure = intCall(SYS_timer_create, clockOf(thread), &event, &timer))
    return failure;
  const Duration periodThenFirst[] = {
      {static_cast<long>(periodNs / Second), static_cast<long>(periodNs % Second)},
      // Long enough not to pass during the call, which would signal a thread that may be asleep.
      {0, 50'000}};
  systemCall(SYS_timer_settime, timer, 0, periodThenFirst, nullptr);
  return timer;
}

void deleteTimer(int timer) { systemCall(SYS_timer_delete, timer); }

int listThreads(Array<std::uint32_t> &threads) {
  struct Entry {
    std::uint64_t inode, next;
    std::uint16_t bytes;
    char type, name[5];
  };
  const Descriptor folder(
      intCall(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  alignas(Entry) char entries[2048];
  for (long size; (size = systemCall(SYS_getdents64, folder.get(), entries, sizeof entries)) > 0;)
    for (const char *next = entries; next < entries + size;) {
      const char *const name = next + offsetof(Entry, name);
      next += reinterpret_cast<const Entry *>(next)->bytes;
      if (std::uint32_t thread = 0; std::from_chars(name, next, thread).ec == std::errc())
        threads.push(thread);
    }
  return folder.failure();
}

} // namespace weft::platform
