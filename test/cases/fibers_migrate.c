// A fiber is suspended inside a call on one thread and resumed on the next.
// FLAGS: -pthread
// NEEDS: glibc musl has no swapcontext
// EXIT: 0
// CALLS: fiber_main 1
// CALLS: yield_fiber 50
// CALLS: fiber_step 50
// PARENT: fiber_leaf fiber_step
// PARENT: after_switch worker
// PARENT: worker -
#include <pthread.h>
#include <stdio.h>
#include <ucontext.h>

static ucontext_t fiber, scheduler;
static volatile int sink;

__attribute__((noinline)) void fiber_leaf(void) { sink++; }

__attribute__((noinline)) void fiber_step(void) {
  fiber_leaf();
  sink++;
}

__attribute__((noinline)) void yield_fiber(void) {
  swapcontext(&fiber, &scheduler);
  sink++;
}

void fiber_main(void) {
  for (;;) {
    fiber_step();
    yield_fiber();
  }
}

__attribute__((noinline)) void after_switch(void) { sink++; }

void *worker(void *unused) {
  swapcontext(&scheduler, &fiber);
  after_switch();
  return NULL;
}

int main(void) {
  static char stack[65536];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, fiber_main, 0);
  for (int round = 0; round < 50; round++) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
  }
  printf("steps %d\n", sink);
}
