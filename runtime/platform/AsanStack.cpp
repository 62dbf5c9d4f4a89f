#include "runtime/platform/AsanStack.h"

#include "runtime/platform/Sanitizers.h"

#include <algorithm>
#include <utility>

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void **fakeStack, const void *bottom,
                                                  std::size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void *fakeStack, const void **oldBottom,
                                                   std::size_t *oldSize);
[[gnu::weak]] void __asan_poison_memory_region(const void *, std::size_t);
[[gnu::weak]] void __asan_unpoison_memory_region(const void *, std::size_t);
[[gnu::weak]] int __asan_address_is_poisoned(const void *);
[[gnu::weak]] void *__asan_region_is_poisoned(void *, std::size_t);
[[gnu::weak]] void __lsan_unregister_root_region(const void *, std::size_t);
}
#pragma GCC visibility pop

namespace weft::platform {
namespace {

// The thread keeps its fake stack, where ASan puts locals to catch their use after a return.
std::span<const char> exchangeStack(std::span<const char> next) {
  void *fakeStack = nullptr;
  const void *bottom = nullptr;
  std::size_t size = 0;
  __sanitizer_start_switch_fiber(&fakeStack, next.data(), next.size());
  __sanitizer_finish_switch_fiber(fakeStack, &bottom, &size);
  return {static_cast<const char *>(bottom), size};
}

} // namespace

bool usesAsan() { return __asan_region_is_poisoned != nullptr; }

void lowerAsanStackBottom(const void *bottom) {
  const std::span<const char> known = exchangeStack({});
  exchangeStack({static_cast<const char *>(bottom), std::to_address(known.end())});
}

// In pieces, since clearing the part that was never used would give it shadow memory.
void clearRedZones(std::span<char> stack) {
  while (!stack.empty()) {
    const std::size_t size = std::min<std::size_t>(stack.size(), 64 << 10);
    if (__asan_region_is_poisoned(stack.data(), size))
      __asan_unpoison_memory_region(stack.data(), size);
    stack = stack.subspan(size);
  }
}

// Before a throw or a long jump, ASan clears the whole of the stack above. The sentinel shows that
// it has, and so that the frames on the thread's own stack need the same.
void AsanDetour::open(std::span<char> spare, const void *place) {
  spare_ = spare;
  __asan_poison_memory_region(sentinel(), ReservedBytes);
  own_ = exchangeStack(spare);
  framesLeft_ = {static_cast<const char *>(place), std::to_address(own_.end())};
  __lsan_register_root_region(framesLeft_.data(), framesLeft_.size());
}

void AsanDetour::prepareJump() {
  if (std::exchange(isJumping_, true))
    return;
  clearOwnRedZones();
  __sanitizer_start_switch_fiber(&fakeStack_, own_.data(), own_.size());
}

void AsanDetour::close() {
  const bool wasCleared = !__asan_address_is_poisoned(sentinel());
  if (std::exchange(isJumping_, false)) {
    __sanitizer_finish_switch_fiber(fakeStack_, nullptr, nullptr);
    // ASan overlooks the spare stack in a jump from a signal handler's.
    if (!wasCleared)
      clearRedZones(spare_);
  } else {
    exchangeStack(own_);
    if (wasCleared)
      clearOwnRedZones();
  }
  __lsan_unregister_root_region(framesLeft_.data(), framesLeft_.size());
  spare_ = {};
}

void AsanDetour::clearOwnRedZones() const {
  __asan_unpoison_memory_region(framesLeft_.data(), framesLeft_.size());
}

} // namespace weft::platform
