// Threads recurse nearly as deep as their stacks allow without Weft, whether they have the default
// size or one of their own. Their other attributes stay as they were.
// FLAGS: -pthread
// NEEDS: trampoline a light function's frame holds room for its hooks, even when dormant
// EXIT: 0
// CALLS: descend 104000
#include <cstdio>
#include <pthread.h>
#include <thread>

static volatile int sink;

[[gnu::noinline]] void descend(int depth) {
  if (depth > 1)
    descend(depth - 1);
  sink = sink + 1;
}

void *descendInSmallStack(void * /*unused*/) {
  descend(4000);
  pthread_attr_t attributes;
  size_t guard = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getguardsize(&attributes, &guard);
  std::printf("guard %zu\n", guard);
  return nullptr;
}

int main() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 8 << 20);
  pthread_setattr_default_np(&attributes);
  std::thread(descend, 100000).join();

  pthread_t thread;
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_attr_setguardsize(&attributes, 64 << 10);
  if (pthread_create(&thread, &attributes, descendInSmallStack, nullptr) != 0)
    return 1;
  pthread_join(thread, nullptr);
  std::printf("steps %d\n", sink);
}
