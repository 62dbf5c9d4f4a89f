#include "runtime/platform/Clock.h"

#include "runtime/platform/Exports.h"
#include "runtime/platform/Files.h"
#include "runtime/platform/SystemCall.h"

#include <atomic>
#include <link.h>
#include <sys/auxv.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace weft::platform {
namespace {

constexpr std::uint64_t Second = 1'000'000'000;

using ClockReader = int(clockid_t, KernelTime *);

int askKernel(clockid_t clock, KernelTime *time) {
  return static_cast<int>(systemCall(GetTimeCall, clock, time));
}

// The program may have its own clock_gettime, which may be woven or may fake the time. So this is
// the one in the vDSO, the library that the kernel gives every process.
[[gnu::cold]] ClockReader *findClockReader() {
  const std::uintptr_t image = getauxval(AT_SYSINFO_EHDR);
  if (!image)
    return askKernel;
  const auto &header = *reinterpret_cast<const ElfW(Ehdr) *>(image);
  const auto *const segments = reinterpret_cast<const ElfW(Phdr) *>(image + header.e_phoff);
  const ExportTable table = exportTableOf({.dlpi_addr = image - segments[0].p_vaddr,
                                           .dlpi_phdr = segments,
                                           .dlpi_phnum = header.e_phnum});
  const std::uintptr_t reader = table.find(ExportName(VdsoClockSymbol));
  return reader ? reinterpret_cast<ClockReader *>(reader) : askKernel;
}

std::uint64_t readClock(clockid_t clock) {
  static constinit std::atomic<ClockReader *> reader;
  if (!reader.load(std::memory_order_relaxed)) [[unlikely]]
    reader.store(findClockReader(), std::memory_order_relaxed);
  KernelTime time{};
  reader.load(std::memory_order_relaxed)(clock, &time);
  return time.seconds * Second + time.nanoseconds;
}

} // namespace

std::uint64_t monotonicNs() { return readClock(CLOCK_MONOTONIC); }

std::uint64_t threadCpuNs() { return readClock(CLOCK_THREAD_CPUTIME_ID); }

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

format::ClockSample sampleClock(bool usesCycleCounter) {
  if (!usesCycleCounter) {
    const std::uint64_t now = monotonicNs();
    return {now, now};
  }
  // An interrupt between the readings would spoil the pair, so the tightest of a few is taken.
  format::ClockSample best{};
  std::uint64_t tightest = ~std::uint64_t{0};
  for (int attempt = 0; attempt < 4; ++attempt) {
    const std::uint64_t before = readCycleCounter();
    const std::uint64_t now = monotonicNs();
    const std::uint64_t width = readCycleCounter() - before;
    if (width < tightest) {
      tightest = width;
      best = {before + width / 2, now};
    }
  }
  return best;
}

timespec asTimespec(std::uint64_t durationNs) {
  return {static_cast<time_t>(std::min<std::uint64_t>(durationNs / Second, INT32_MAX)),
          static_cast<long>(durationNs % Second)};
}

void sleepNs(std::uint64_t duration) {
  timespec left = asTimespec(duration);
  while (systemCall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &left, &left) == -EINTR) {
  }
}

} // namespace weft::platform
