// The program's allocator holds its lock across fork, by handlers that it registers in main.
// FLAGS: -pthread -fno-builtin
// NEEDS: native qemu cannot start a thread in the child of a process that has threads
// NEEDS: glibc it calls glibc's allocator by its inner names
// EXIT: 0
// CALLS: child_step 3
// PARENT: child_step main
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void *__libc_calloc(size_t count, size_t size);
void __libc_free(void *block);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int sink;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

void *calloc(size_t count, size_t size) {
  lock();
  void *block = __libc_calloc(count, size);
  unlock();
  return block;
}

void free(void *block) {
  if (!block)
    return;
  lock();
  __libc_free(block);
  unlock();
}

__attribute__((noinline)) void child_step(void) { sink++; }

int main(void) {
  pthread_atfork(lock, unlock, unlock);
  // Each child forks the next.
  for (int generation = 0; generation < 3; generation++) {
    int status = 0;
    if (fork() != 0)
      return wait(&status) < 0 || status != 0;
    child_step();
  }
  puts("the last child ran");
}
