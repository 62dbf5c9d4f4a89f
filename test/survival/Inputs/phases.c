// For each byte of its input it makes 300,000 calls, on as many threads as the byte's digit says,
// and then prints the byte.
#include <pthread.h>
#include <stdio.h>

__attribute__((noinline)) void step(void) { __asm__ volatile(""); }

static void *work(void *unused) {
  for (int call = 0; call < 300000; ++call)
    step();
  return unused;
}

int main(void) {
  for (int command; (command = getchar()) != EOF; putchar(command), fflush(stdout)) {
    pthread_t threads[9];
    for (int index = 1; index < command - '0'; ++index)
      pthread_create(&threads[index], NULL, work, NULL);
    work(NULL);
    for (int index = 1; index < command - '0'; ++index)
      pthread_join(threads[index], NULL);
  }
}
