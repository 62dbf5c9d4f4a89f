// The program replaces functions that the runtime uses too. Only its own calls are recorded.
// FLAGS: -pthread -fno-builtin -rdynamic
// NEEDS: libraries a static C library's own calls would be counted too
// EXIT: 0
// CALLS: memcpy 20000
// CALLS: memmove 20000
// CALLS: memset 20000
// CALLS: strlen 20000
// CALLS: clock_gettime 20000
// PARENT: memcpy worker
// PARENT: strlen worker
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static size_t total;

__attribute__((noinline)) void *memcpy(void *to, const void *from, size_t size) {
  for (size_t index = 0; index < size; index++)
    ((char *)to)[index] = ((const char *)from)[index];
  return to;
}

__attribute__((noinline)) void *memmove(void *to, const void *from, size_t size) {
  for (size_t count = 0; count < size; count++) {
    const size_t index = to < from ? count : size - 1 - count;
    ((char *)to)[index] = ((const char *)from)[index];
  }
  return to;
}

__attribute__((noinline)) void *memset(void *to, int byte, size_t size) {
  for (size_t index = 0; index < size; index++)
    ((char *)to)[index] = (char)byte;
  return to;
}

__attribute__((noinline)) size_t strlen(const char *text) {
  size_t size = 0;
  while (text[size])
    size++;
  return size;
}

__attribute__((noinline)) int clock_gettime(clockid_t clock, struct timespec *time) {
  return (int)syscall(SYS_clock_gettime, clock, time);
}

void *worker(void *name) {
  static char text[32];
  for (int round = 0; round < 20000; round++) {
    memset(text, 0, sizeof text);
    memcpy(text, name, 1 + round % 5);
    memmove(text + 1, text, 8);
    struct timespec now;
    total += strlen(text) + clock_gettime(CLOCK_MONOTONIC, &now);
  }
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, worker, "weaver");
  pthread_join(thread, NULL);
  printf("total %zu\n", total);
}
