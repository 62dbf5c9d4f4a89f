// Threads make calls from thread-local destructors and from the very last round of key destructors.
// FLAGS: -pthread
// NEEDS: glibc the C++ library that stands in on musl leaves thread_local destructors to glibc
// EXIT: 0
// CALLS: Local::~Local 21
// CALLS: destroy_key 80
// CALLS: last_step 80000
// PARENT: destroy_key -
// PARENT: last_step destroy_key
#include <cstdio>
#include <pthread.h>

static pthread_key_t key;
static volatile int steps, destroyed;

struct Local {
  int uses = 0;
  [[gnu::noinline]] ~Local() { destroyed = destroyed + uses; }
};
static thread_local Local local;

[[gnu::noinline]] void last_step() { steps = steps + 1; }

void destroy_key(void *value) {
  for (int step = 0; step < 1000; ++step)
    last_step();
  pthread_setspecific(key, value);
}

void *worker(void *) {
  local.uses++;
  pthread_setspecific(key, &key);
  return nullptr;
}

int main() {
  local.uses++;
  pthread_key_create(&key, destroy_key);
  for (int round = 0; round < 20; ++round) {
    pthread_t thread;
    pthread_create(&thread, nullptr, worker, nullptr);
    pthread_join(thread, nullptr);
  }
  std::printf("steps %d, destroyed %d\n", steps, destroyed);
}
