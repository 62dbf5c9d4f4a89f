// A thread with a cancellation pending fills many buffers, and ends only at its own cancellation point.
// FLAGS: -pthread
// EXIT: 0
// CALLS: busy_step 100000
// PARENT: Guard::~Guard worker if glibc
// CALLS: Guard::~Guard 0 unless glibc
// ENDS: wait_forever jump 1
// ENDS: worker jump 1
#include <cstdio>
#include <pthread.h>
#include <unistd.h>

static volatile int steps;

[[gnu::noinline]] void busy_step() { steps = steps + 1; }

[[gnu::noinline]] void wait_forever() {
  for (;;)
    pause();
}

struct Guard {
  [[gnu::noinline]] ~Guard() { std::printf("unwound after %d steps\n", steps); }
};

void *worker(void *) {
  Guard guard;
  pthread_cancel(pthread_self());
  for (int step = 0; step < 100000; ++step)
    busy_step();
  wait_forever();
  return nullptr;
}

int main() {
  pthread_t thread;
  void *result = nullptr;
  pthread_create(&thread, nullptr, worker, nullptr);
  pthread_join(thread, &result);
  return result != PTHREAD_CANCELED;
}
