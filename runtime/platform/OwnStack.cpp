#include "runtime/platform/OwnStack.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/SystemCall.h"

#include <pthread.h>
#include <sys/auxv.h>

namespace weft::platform {
namespace {

// Anything deeper is taken for a fiber's stack. The kernel maps nothing this near to the main one.
constexpr std::uintptr_t MaxDepth = 64 << 20;

// The kernel puts these bytes above the main thread's first frame.
std::uintptr_t mainStackTop() { return getauxval(AT_RANDOM); }

// Zero if another thread loaded the runtime.
constinit pthread_t mainThread;

[[gnu::constructor]] void rememberMainThread() {
  if (mainStackTop() - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) < MaxDepth)
    mainThread = pthread_self();
}

// Any other thread has its descriptor at the top of its stack, also once it has forked.
std::uintptr_t ownStackTop() {
  const bool isMain =
      mainThread ? pthread_self() == mainThread : systemCall(SYS_gettid) == systemCall(SYS_getpid);
  return isMain ? mainStackTop() : pthread_self();
}

// rt_sigprocmask copies the mask before it checks `how`, so a bad `how` tests an address.
bool canRead(std::uintptr_t address) {
  return systemCall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(std::uint64_t)) != -EFAULT;
}

} // namespace

bool OwnStack::holds(const void *pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (top_ == 0) {
    const std::uintptr_t top = ownStackTop();
    lowest_ = top & -pageBytes();
    top_ = top;
  }
  if (top_ - address >= MaxDepth)
    return false;
  while (address < lowest_ && !foundEnd_) {
    const std::uintptr_t page = lowest_ - pageBytes();
    if (canRead(page))
      lowest_ = page;
    else
      foundEnd_ = true;
  }
  return address >= lowest_;
}

} // namespace weft::platform
