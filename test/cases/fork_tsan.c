// ThreadSanitizer lets a child start threads only if its parent had none. Weft's must not count.
// FLAGS: -pthread -fsanitize=thread
// NEEDS: host-libraries it links a sanitizer that was built for this machine
// EXIT: 0
// CALLS: child_step 50000
// PARENT: child_step run_child
#include "lib/forking.h"

const char *__tsan_default_options(void) { return "atexit_sleep_ms=0"; }

int main(void) {
  if (fork() == 0) {
    fork_among_threads();
    return 0;
  }
  int status = 0;
  wait(&status);
  return status != 0;
}
