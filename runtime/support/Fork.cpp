#include "runtime/support/Fork.h"

#include "runtime/support/Allocator.h"

namespace weft {
namespace {

struct Listener {
  void (*inChild)();
  std::atomic<Listener *> next;
};
constinit std::atomic<Listener *> first;

} // namespace

void afterEveryFork(void (*inChild)()) {
  Listener *const added = create<Listener>(inChild);
  std::atomic<Listener *> *link = &first;
  for (Listener *seen = nullptr; !link->compare_exchange_strong(seen, added); seen = nullptr)
    link = &seen->next;
}

void runForkListeners() {
  for (const Listener *listener = first; listener; listener = listener->next)
    listener->inChild();
}

} // namespace weft
