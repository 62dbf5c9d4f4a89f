// The kernel checks the limit only when the stack's mapping grows, and never shrinks the mapping.
#include "runtime/platform/MainStack.h"

#include "runtime/platform/SystemCall.h"

#include <algorithm>
#include <cstdint>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/resource.h>

namespace weft::platform {
namespace {

// The kernel keeps other mappings at least 128 MiB below the top.
constexpr std::uint64_t MaxStackBytes = 120 << 20;
// Covers what lies above the program's name.
constexpr std::uint64_t SlackBytes = 128 << 10;

bool exchangeLimit(int resource, const rlimit64 *next, rlimit64 *previous) {
  return systemCall(SYS_prlimit64, 0, resource, next, previous) == 0;
}

} // namespace

void extendMainStack(unsigned factor) {
  rlimit64 stack{};
  rlimit64 addressSpace{};
  // The mapping would use up address space that the program may need.
  if (!exchangeLimit(RLIMIT_STACK, nullptr, &stack) || stack.rlim_cur >= MaxStackBytes ||
      !exchangeLimit(RLIMIT_AS, nullptr, &addressSpace) || addressSpace.rlim_cur != RLIM64_INFINITY)
    return;
  const rlimit64 raised{
      std::min<std::uint64_t>({stack.rlim_cur * factor, MaxStackBytes, stack.rlim_max}),
      stack.rlim_max};
  if (raised.rlim_cur <= stack.rlim_cur + SlackBytes ||
      !exchangeLimit(RLIMIT_STACK, &raised, nullptr))
    return;
  // The kernel reads an empty path there. Where we would crash, it only fails.
  systemCall(SYS_faccessat, AT_FDCWD, getauxval(AT_EXECFN) + SlackBytes - raised.rlim_cur, F_OK);
  exchangeLimit(RLIMIT_STACK, &stack, nullptr);
}

} // namespace weft::platform
