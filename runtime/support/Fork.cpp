#include "runtime/support/Fork.h"

#include "runtime/platform/Pages.h"
#include "runtime/platform/Process.h"
#include "runtime/support/Allocator.h"
#include "runtime/support/RuntimeScope.h"

namespace weft {

constinit std::atomic<std::uint32_t> forkGeneration;

namespace {

struct Listener {
  void (*inChild)();
  std::atomic<Listener *> next;
};
constinit std::atomic<Listener *> firstListener;

// The page that `alive` points to is zero in a child. A crash handler's memory test may zero it too,
// so the process id has the last word.
struct Sentinel {
  std::atomic<std::atomic<std::uint32_t> *> alive;
  std::atomic<std::uint32_t> process;
};
WEFT_NOT_IN_BSS constinit Sentinel sentinel;

void watchFromNow() {
  auto *const page = static_cast<std::atomic<std::uint32_t> *>(platform::mapPagesWipedOnFork(1));
  if (!page)
    return;
  *page = sentinel.process = platform::processId();
  if (std::atomic<std::uint32_t> *none = nullptr;
      !sentinel.alive.compare_exchange_strong(none, page))
    platform::unmapPages(page, 1);
}

// Not every emulator wipes the page, and a child in a new namespace can have its parent's id.
void inChildOfFork() {
  if (std::atomic<std::uint32_t> *const alive = sentinel.alive;
      alive && (*alive == 0 || sentinel.process != platform::processId()))
    *alive = sentinel.process = 0;
  const RuntimeScope scope;
  noticeFork();
}

} // namespace

void afterEveryFork(void (*inChild)()) {
  auto *const added = create<Listener>(inChild);
  std::atomic<Listener *> *link = &firstListener;
  for (Listener *seen = nullptr; !link->compare_exchange_strong(seen, added); seen = nullptr)
    link = &seen->next;
}

bool hasForkedUnnoticed() {
  const std::atomic<std::uint32_t> *const alive = sentinel.alive;
  return alive && *alive == 0 && sentinel.process != platform::processId();
}

void noticeFork() {
  if (!sentinel.alive)
    return watchFromNow();
  if (!hasForkedUnnoticed())
    return;
  ++forkGeneration;
  *sentinel.alive = sentinel.process = platform::processId();
  for (const Listener *listener = firstListener; listener; listener = listener->next)
    listener->inChild();
}

void hookFork() {
  static constinit std::atomic<bool> isHooked;
  if (!isHooked.exchange(true))
    platform::onFork(nullptr, nullptr, inChildOfFork);
}

} // namespace weft
