#include "runtime/platform/Clock.h"

#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <ctime>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace weft::platform {
namespace {

constexpr std::uint64_t Second = 1'000'000'000;

std::uint64_t readClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * Second + time.tv_nsec;
}

} // namespace

std::uint64_t monotonicNs() { return readClock(CLOCK_MONOTONIC); }

std::uint64_t unixNs() { return readClock(CLOCK_REALTIME); }

bool hasSteadyCycleCounter() {
#if defined(__x86_64__)
  // The kernel tests the counter, and withdraws it as a clock source if it drifts.
  Array<char> sources;
  if (readFile("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources))
    return std::string_view(sources.data(), sources.size()).find("tsc ") != std::string_view::npos;
  constexpr unsigned PowerLeaf = 0x80000007;
  constexpr unsigned InvariantCounter = 1U << 8;
  unsigned unused = 0;
  unsigned features = 0;
  return __get_cpuid(PowerLeaf, &unused, &unused, &unused, &features) &&
         (features & InvariantCounter);
#elif defined(__aarch64__)
  return true;
#else
  return false;
#endif
}

void sleepNs(std::uint64_t duration) {
  timespec left{static_cast<time_t>(duration / Second), static_cast<long>(duration % Second)};
  while (systemCall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &left, &left) == -EINTR) {
  }
}

} // namespace weft::platform
