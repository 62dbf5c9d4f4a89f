// `sample` restarts in a child while the program's own allocator is still locked for the fork.
// REQUIRES: llvm22
// RUN: %weft_cc --weft-light -O1 -fno-builtin %s -o %t && env WEFT=sample %t
#include <assert.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/wait.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

static volatile int locked;

void *malloc(size_t size) {
  if (locked)
    _exit(3);
  return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
  if (locked)
    _exit(4);
  return __libc_calloc(count, size);
}

static void lock(void) { locked = 1; }
static void unlock(void) { locked = 0; }

int main(void) {
  pthread_atfork(lock, unlock, unlock);
  if (fork() == 0)
    return 0;
  int status = -1;
  wait(&status);
  assert(status == 0);
}
