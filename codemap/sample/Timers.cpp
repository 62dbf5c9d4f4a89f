#include "codemap/sample/Timers.h"

#include "codemap/sample/Samples.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <string_view>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

namespace weft::sample {
namespace {

constexpr std::uint64_t Second = 1'000'000'000;
constexpr std::uint64_t ShortestPause = Second / 100;
// With many threads, searches grow rarer so as to keep to this share of a CPU.
constexpr std::uint64_t PausePerSearch = 200;
constexpr std::size_t MaxThreads = 1 << 15;

struct Thread {
  pid_t id;
  bool hasTimer;
  bool wasBlocking;
  bool isListed;
  timer_t timer;
};

// The service thread's alone, and sorted. It stays clear of the program's allocator.
Thread threads[MaxThreads];
std::size_t threadCount;

std::uint64_t period;
std::atomic<bool> stopped;

timespec toTimespec(std::uint64_t nanoseconds) {
  return {static_cast<time_t>(nanoseconds / Second), static_cast<long>(nanoseconds % Second)};
}

std::uint64_t ownCpuTime() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * Second + now.tv_nsec;
}

// What pthread_getcpuclockid gives, which takes no thread ID.
clockid_t cpuClockOf(pid_t thread) {
  constexpr unsigned SchedulerTimeOfThread = 6;
  return static_cast<clockid_t>((~static_cast<unsigned>(thread) << 3) | SchedulerTimeOfThread);
}

void startTimer(Thread &thread) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SampleSignal;
  event._sigev_un._tid = thread.id;
  thread.hasTimer = timer_create(cpuClockOf(thread.id), &event, &thread.timer) == 0;
  const itimerspec every{toTimespec(period), toTimespec(period)};
  if (thread.hasTimer)
    timer_settime(thread.timer, 0, &every, nullptr);
}

void stopTimer(Thread &thread) {
  if (thread.hasTimer)
    timer_delete(thread.timer);
  thread.hasTimer = false;
}

bool blocksSignal(pid_t thread) {
  char text[1024];
  std::snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  const ssize_t size = file < 0 ? 0 : read(file, text, sizeof text);
  if (file >= 0)
    close(file);
  // The mask is field 32. Field 2 is a name in parentheses, which may hold anything.
  std::string_view rest(text, std::max<ssize_t>(size, 0));
  rest.remove_prefix(rest.rfind(')') + 1);
  for (int field = 2; field < 32; ++field)
    rest.remove_prefix(rest.find(' ') + 1);
  std::uint64_t mask = UINT64_MAX;
  std::from_chars(rest.begin(), rest.end(), mask);
  return ((mask >> (SampleSignal - 1)) & 1) != 0;
}

// A thread that blocks the signal gets no timer, or its sigwait or signalfd would receive ours.
// Seen blocking only once, it may just have been in the handler.
void visit(pid_t id) {
  Thread *const end = threads + threadCount;
  Thread *const thread = std::ranges::lower_bound(threads, end, id, {}, &Thread::id);
  if (thread == end || thread->id != id) {
    if (threadCount == MaxThreads)
      return;
    std::move_backward(thread, end, end + 1);
    ++threadCount;
    *thread = {.id = id};
  }
  const bool isBlocking = blocksSignal(id);
  if (isBlocking && thread->wasBlocking)
    stopTimer(*thread);
  else if (!isBlocking && !thread->hasTimer)
    startTimer(*thread);
  thread->wasBlocking = isBlocking;
  thread->isListed = true;
}

void visitAll() {
  const int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return;
  alignas(dirent64) char entries[4096];
  for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;)
    for (ssize_t offset = 0; offset < size;) {
      const auto *entry = reinterpret_cast<const dirent64 *>(entries + offset);
      offset += entry->d_reclen;
      pid_t id = 0;
      std::from_chars(entry->d_name, entry->d_name + std::strlen(entry->d_name), id);
      if (id != 0)
        visit(id);
    }
  close(folder);
}

void dropUnlisted() {
  std::size_t kept = 0;
  for (Thread &thread : std::span(threads, threadCount)) {
    if (std::exchange(thread.isListed, false))
      threads[kept++] = thread;
    else
      stopTimer(thread);
  }
  threadCount = kept;
}

[[noreturn]] void serve(void *) {
  while (!stopped && ownsSignal()) {
    const std::uint64_t before = ownCpuTime();
    visitAll();
    dropUnlisted();
    const timespec rest =
        toTimespec(std::max(ShortestPause, (ownCpuTime() - before) * PausePerSearch));
    nanosleep(&rest, nullptr);
  }
  dropUnlisted();
  for (;;)
    pause();
}

} // namespace

bool startTimers(std::uint64_t periodNanoseconds, weft_error *error) {
  period = periodNanoseconds;
  threadCount = 0;
  return weft_start_service("weft-sample", serve, nullptr, error);
}

void stopTimers() { stopped = true; }

} // namespace weft::sample
