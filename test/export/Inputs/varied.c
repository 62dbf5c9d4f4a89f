// Threads, a child process, recursion, a fiber and values. With an argument, deep recursion too.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static ucontext_t scheduler, fiber;

int price(int count) { return -30 * count; }

const char *label(const char *text) { return text; }

void order(int count) { price(count), price(count + 1); }

int factorial(int number) { return number < 2 ? 1 : number * factorial(number - 1); }

void nap(void) { usleep(100000); }

void *work(void *unused) {
  for (int count = 0; count < 100; ++count)
    order(count);
  return unused;
}

void generate(void) {
  order(7);
  swapcontext(&fiber, &scheduler);
  order(8);
}

void schedule(void) {
  static char stack[1 << 18];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, generate, 0);
  swapcontext(&scheduler, &fiber);
  price(1000);
  swapcontext(&scheduler, &fiber);
}

void descend(long levels) {
  if (levels > 1)
    descend(levels - 1);
  price(0);
}

int main(int argc, char **argv) {
  if (fork() == 0) {
    order(1);
    return 0;
  }
  wait(NULL);
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index)
    pthread_create(&threads[index], NULL, work, NULL);
  for (int index = 0; index < 2; ++index)
    pthread_join(threads[index], NULL);
  factorial(5);
  schedule();
  nap();
  label("=1+1;@x,\"y\"\n</script>");
  if (argc > 1)
    descend(strtol(argv[1], NULL, 10));
}
