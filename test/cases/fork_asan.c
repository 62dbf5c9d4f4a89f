// Under AddressSanitizer, a process forks alone, with a leak check in the child, and among threads.
// FLAGS: -pthread -fsanitize=address
// NEEDS: host-libraries it links a sanitizer that was built for this machine
// EXIT: 0
// CALLS: child_step 50001
#include "lib/forking.h"

int main(void) {
  if (fork() == 0) {
    child_step();
    return 0;
  }
  int status = 0;
  wait(&status);
  fork_among_threads();
  return status != 0;
}
