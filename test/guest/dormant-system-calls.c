// A dormant runtime makes no system call: at the start, in dlopen, dlclose or fork, when a thread
// ends, or at exit.
// REQUIRES: llvm22, ptrace
// RUN: %fresh && %weft_cc -O1 -shared -fPIC %S/Inputs/plugin.c -o plugin.so
// RUN: for weaving in '' --weft-light; do \
// RUN:   %weft_cc -O1 $weaving %s -o dormant && strace -f -k -o calls ./dormant \
// RUN:     && grep -q '^ > .*dlclose' calls && not grep -B8 '^ > .*libweft' calls || exit 1; \
// RUN: done
//
// The same search does find the runtime's calls when there are some.
// RUN: env WEFT=log:main,to=/dev/null strace -f -k -o calls ./dormant && grep -q '^ > .*libweft' calls
#include "Inputs/guest.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void *use_plugin(void *unused) {
  void *const plugin = dlopen("./plugin.so", RTLD_NOW);
  EXPECT(plugin && ((int (*)(int))dlsym(plugin, "plugin_function_0000"))(1) == 2);
  EXPECT(dlclose(plugin) == 0);
  return NULL;
}

int main(void) {
  work();
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, use_plugin, NULL) == 0 && pthread_join(thread, NULL) == 0);
  const pid_t child = fork();
  use_plugin(NULL);
  int status = 0;
  EXPECT(child == 0 || (wait(&status) == child && status == 0));
}
