#include "runtime/platform/Stacks.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/SystemCall.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/resource.h>

namespace weft::platform {
namespace {

// About how much more stack a small function needs when it is armed.
constexpr unsigned Factor = 8;
// Covers what lies above the program's name.
constexpr std::uint64_t SlackBytes = 128 << 10;

constinit bool overcommits;

bool exchangeLimit(int resource, const rlimit64 *next, rlimit64 *previous) {
  return systemCall(SYS_prlimit64, 0, resource, next, previous) == 0;
}

bool isUnlimited(int resource) {
  rlimit64 limit{};
  return exchangeLimit(resource, nullptr, &limit) && limit.rlim_cur == RLIM64_INFINITY;
}

// If not, the program may need all the address space that it has.
bool threadsCanSpareRoom() {
  return sizeof(void *) == 8 && overcommits && isUnlimited(RLIMIT_AS) && isUnlimited(RLIMIT_DATA);
}

// glibc keeps the top of the stack, or null, and reports that less the size.
bool hasOwnStack(const pthread_attr_t &attributes) {
  void *bottom = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  return bottom && reinterpret_cast<std::uintptr_t>(bottom) + size != 0;
}

// The kernel checks the limit only when the stack's mapping grows, and never shrinks the mapping.
void extendMainStack() {
  // Valgrind, which hides the vDSO, has a stack of its own and would report the read below.
  if (getauxval(AT_SYSINFO_EHDR) == 0)
    return;
  rlimit64 stack{};
  if (!exchangeLimit(RLIMIT_STACK, nullptr, &stack) || stack.rlim_cur >= MaxStackBytes ||
      !isUnlimited(RLIMIT_AS))
    return;
  const rlimit64 raised{
      std::min<std::uint64_t>({stack.rlim_cur * Factor, MaxStackBytes, stack.rlim_max}),
      stack.rlim_max};
  if (raised.rlim_cur <= stack.rlim_cur + SlackBytes ||
      !exchangeLimit(RLIMIT_STACK, &raised, nullptr))
    return;
  // The kernel reads an empty path there. Where we would crash, it only fails.
  systemCall(SYS_faccessat, AT_FDCWD, getauxval(AT_EXECFN) + SlackBytes - raised.rlim_cur, F_OK);
  exchangeLimit(RLIMIT_STACK, &stack, nullptr);
}

} // namespace

void prepareStacks() {
  overcommits = mayOvercommit();
  extendMainStack();
}

bool enlargeStack(const pthread_attr_t *attributes, pthread_attr_t &enlarged) {
  if (attributes)
    enlarged = *attributes;
  else if (pthread_getattr_default_np(&enlarged) != 0)
    return false;
  std::size_t size = 0;
  pthread_attr_getstacksize(&enlarged, &size);
  return !hasOwnStack(enlarged) && size < MaxStackBytes && threadsCanSpareRoom() &&
         pthread_attr_setstacksize(&enlarged,
                                   std::min<std::uint64_t>(size * Factor, MaxStackBytes)) == 0;
}

} // namespace weft::platform
