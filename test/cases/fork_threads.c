// One thread forks while others record and allocate.
// FLAGS: -pthread
// NEEDS: native qemu cannot start a thread in the child of a process that has threads
// EXIT: 0
// CALLS: run_child 10
// CALLS: child_step 50000
// PARENT: child_step run_child
#include "lib/forking.h"

int main(void) { fork_among_threads(); }
