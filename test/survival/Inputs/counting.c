// Threads make calls until the process is killed, and count each one in the file `counts`.
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 4, WORDS_EACH = 8 };

__attribute__((noinline)) void counted(volatile uint64_t *count) { ++*count; }

void *worker(void *count) {
  for (;;)
    counted(count);
}

int main(void) {
  uint64_t *counts = mmap(NULL, THREADS * WORDS_EACH * sizeof *counts, PROT_READ | PROT_WRITE,
                          MAP_SHARED, open("counts", O_RDWR), 0);
  for (int index = 0; index < THREADS; index++) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, &counts[index * WORDS_EACH]);
  }
  pause();
}
