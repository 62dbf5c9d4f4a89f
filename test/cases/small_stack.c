// A thread has the smallest stack the system allows and uses 4 KiB of it itself. The stack is the
// program's own, so Weft cannot enlarge it.
// FLAGS: -pthread
// EXIT: 0
// CALLS: worker 1
// CALLS: fill_slot 10000
// PARENT: fill_slot worker
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SLOTS = 4096 };
static volatile int total;

__attribute__((noinline)) void fill_slot(volatile char *slots, int n) { slots[n % SLOTS] = 1; }

__attribute__((noinline)) void *worker(void *unused) {
  volatile char slots[SLOTS];
  for (int i = 0; i < 10000; i++)
    fill_slot(slots, i);
  for (int i = 0; i < SLOTS; i++)
    total += slots[i];
  return unused;
}

int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  // musl's minimum would not hold the slots.
  const size_t size = PTHREAD_STACK_MIN > 16384 ? PTHREAD_STACK_MIN : 16384;
  const size_t guard = getpagesize();
  char *memory = mmap(NULL, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mprotect(memory + guard, size, PROT_READ | PROT_WRITE) != 0 ||
      pthread_attr_setstack(&attributes, memory + guard, size) != 0)
    return 2;
  if (pthread_create(&thread, &attributes, worker, NULL) != 0)
    return 3;
  pthread_join(thread, NULL);
  printf("total %d\n", total);
  return total != SLOTS;
}
