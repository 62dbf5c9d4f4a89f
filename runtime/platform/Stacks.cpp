#include "runtime/platform/Stacks.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/Process.h"
#include "runtime/platform/SystemCall.h"
#include "runtime/platform/Threads.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace weft::platform {
namespace {

using Address = std::uintptr_t;

// As the kernel keeps below the main stack.
constexpr std::size_t GuardBytes = 1 << 20;

Address pageOf(Address address) { return address & -pageBytes(); }

// The program's name is the highest thing there.
Address mainStackTop() { return pageOf(getauxval(AT_EXECFN)) + pageBytes(); }

// Zero if another thread loaded the runtime.
constinit pthread_t mainThread;

[[gnu::constructor]] void rememberMainThread() {
  // The kernel maps nothing else this near to the top of the main stack.
  constexpr Address MinGapBytes = 128 << 20;
  if (mainStackTop() - reinterpret_cast<Address>(__builtin_frame_address(0)) < MinGapBytes)
    mainThread = pthread_self();
}

bool exchangeLimit(const rlimit64 *next, rlimit64 *previous) {
  return systemCall(SYS_prlimit64, 0, RLIMIT_STACK, next, previous) == 0;
}

// rt_sigprocmask copies the mask before it checks `how`, so a bad `how` tests an address.
bool isReadable(Address address) {
  return systemCall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(SignalMask)) == -EINVAL;
}

// Maps inaccessible pages just there, if nothing is there yet.
bool reserve(Address address, std::size_t size) {
#if defined(SYS_mmap2)
  constexpr long Map = SYS_mmap2;
#else
  constexpr long Map = SYS_mmap;
#endif
  const long result = systemCall(Map, address, size, PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  constexpr Address FirstError = -Address{4095};
  if (static_cast<Address>(result) != address && static_cast<Address>(result) < FirstError)
    systemCall(SYS_munmap, result, size);
  return static_cast<Address>(result) == address;
}

} // namespace

bool isMainThread() {
  return mainThread ? pthread_self() == mainThread : threadId() == processId();
}

// Any other thread has its descriptor at the top of its stack, also once it has forked.
Address ownStackTop() { return isMainThread() ? mainStackTop() : (Address)pthread_self(); }

Address mainStackLimit() {
  rlimit64 limit{RLIM64_INFINITY, RLIM64_INFINITY};
  exchangeLimit(nullptr, &limit);
  return static_cast<Address>(std::min<std::uint64_t>(limit.rlim_cur, ~Address{0}));
}

bool canProbeStacks() {
  const char *const preloaded = trustedVariable("LD_PRELOAD");
  return !preloaded || !std::strstr(preloaded, "/vgpreload_");
}

Address readableDownTo(Address wanted, Address known) {
  while (known > wanted && isReadable(pageOf(known - 1)))
    known = pageOf(known - 1);
  return known;
}

// The kernel checks the limit only when the stack's mapping grows, and never shrinks the mapping.
bool extendMainStack(Address wanted) {
  // Some other mapping there would pass for success.
  if (isReadable(wanted))
    return false;
  rlimit64 limit{};
  if (!exchangeLimit(nullptr, &limit))
    return false;
  const rlimit64 raised{mainStackTop() - wanted + 2 * pageBytes(), limit.rlim_max};
  if (!exchangeLimit(&raised, nullptr))
    return false;
  const bool grew = isReadable(wanted);
  exchangeLimit(&limit, nullptr);
  return grew;
}

std::span<char> mapStackBelow(Address address, std::size_t size) {
  size = pageOf(size) + GuardBytes;
  // Other mappings usually follow the stack, so each try is half as far again.
  for (Address distance = size + 2 * GuardBytes; distance < address / 2; distance += distance / 2) {
    const Address first = pageOf(address - distance);
    if (!reserve(first, size))
      continue;
    const std::span stack(reinterpret_cast<char *>(first), size);
    if (systemCall(SYS_mprotect, first + GuardBytes, size - GuardBytes, PROT_READ | PROT_WRITE) ==
        0)
      return stack;
    unmapStack(stack);
    break;
  }
  return {};
}

void unmapStack(std::span<char> stack) {
  if (!stack.empty())
    unmapPages(stack.data(), stack.size());
}

} // namespace weft::platform
