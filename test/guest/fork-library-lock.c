// One thread forks while another runs woven code, and loads a woven library, under a lock that an
// unwoven library holds across fork.
// REQUIRES: llvm22
// RUN: %fresh && %weft_cc --weft-light -O1 -shared -fPIC %S/Inputs/plugin.c -o plugin.so
// RUN: %clang -O1 -shared -fPIC %S/Inputs/registry.c -o registry.so
// RUN: %S/Inputs/same-as-plain.sh %s $PWD/registry.so
#include "Inputs/guest.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

void with_registry(void (*visit)(void *), void *data);

static atomic_bool is_done;

static void visit(void *unused) {
  work();
  void *const plugin = dlopen("./plugin.so", RTLD_NOW);
  EXPECT(plugin && dlclose(plugin) == 0);
}

static void *keep_visiting(void *unused) {
  for (; !is_done; usleep(100))
    with_registry(visit, NULL);
  return NULL;
}

int main(void) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, keep_visiting, NULL) == 0);
  for (int round = 0; round < 50; ++round) {
    if (fork() == 0) {
      with_registry(visit, NULL);
      _exit(0);
    }
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
  }
  is_done = true;
  pthread_join(thread, NULL);
}
