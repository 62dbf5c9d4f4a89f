// A coroutine moves to a new thread at each suspension, while the old one may still be leaving it.
// FLAGS: -std=c++20 -pthread
// EXIT: 0
// CALLS: travel 101
// CALLS: visit 100
// PARENT: visit travel
// PARENT: after_resume resume_here
#include <coroutine>
#include <cstdio>
#include <pthread.h>
#include <semaphore.h>

static sem_t finished;
static volatile int visits;

struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

[[gnu::noinline]] void after_resume() { sem_post(&finished); }

void *resume_here(void *address) {
  std::coroutine_handle<>::from_address(address).resume();
  after_resume();
  return nullptr;
}

struct NewThread : std::suspend_always {
  void await_suspend(std::coroutine_handle<> coroutine) {
    pthread_t thread;
    pthread_create(&thread, nullptr, resume_here, coroutine.address());
    pthread_detach(thread);
  }
};

[[gnu::noinline]] void visit() { visits = visits + 1; }

[[gnu::noinline]] Detached travel() {
  for (int stop = 0; stop < 100; ++stop) {
    co_await NewThread{};
    visit();
  }
}

int main() {
  sem_init(&finished, 0, 0);
  travel();
  for (int stop = 0; stop < 100; ++stop)
    sem_wait(&finished);
  std::printf("visits %d\n", visits);
}
