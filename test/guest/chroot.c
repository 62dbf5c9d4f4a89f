// A process in an empty jail, with no /proc, ends with its last thread. pthread_exit needs the
// unwinder, which cannot be loaded there.
// REQUIRES: llvm22, user-namespaces
// RUN: %fresh && mkdir jail
// RUN: env LAUNCH='unshare --map-root-user' %S/Inputs/same-as-plain.sh %s -Wl,--no-as-needed -lgcc_s
// RUN: rmdir jail && trace-dump report --format=csv disk | grep -w step | grep -w 40000
#include "Inputs/guest.h"

#include <pthread.h>
#include <unistd.h>

static pthread_t main_thread;

static void *outlive_main(void *unused) {
  EXPECT(pthread_join(main_thread, NULL) == 0);
  work();
  puts("the last thread ends");
  return NULL;
}

int main(void) {
  work();
  EXPECT(chroot("jail") == 0 && chdir("/") == 0);
  main_thread = pthread_self();
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, outlive_main, NULL) == 0);
  pthread_exit(NULL);
}
