// Handlers run on small alternate stacks, below and above the main one, and return or jump back.
// EXIT: 0
// CALLS: on_signal 400
// CALLS: handler_step 40000
// PARENT: on_signal interrupted
// PARENT: handler_step on_signal
// PARENT: interrupted exercise
// PARENT: after_signal exercise
// ENDS: on_signal jump 200
// ENDS: interrupted return 200
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

static sigjmp_buf recovery;
static volatile int sink, jumps;

__attribute__((noinline)) void handler_step(void) { sink++; }

// Enough calls that buffers fill up while the handler runs.
void on_signal(int number) {
  for (int step = 0; step < 100; step++)
    handler_step();
  if (jumps)
    siglongjmp(recovery, 1);
  sink++;
}

__attribute__((noinline)) void interrupted(void) {
  raise(SIGUSR1);
  sink++;
}

__attribute__((noinline)) void after_signal(void) { sink++; }

__attribute__((noinline)) void exercise(char *stack, size_t size) {
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, NULL);
  for (volatile int round = 0; round < 200; round++) {
    jumps = round % 2;
    if (sigsetjmp(recovery, 1) == 0)
      interrupted();
    after_signal();
  }
}

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
  // AT_MINSIGSTKSZ, which old headers lack and old kernels leave zero.
  const size_t least = getauxval(51) ? getauxval(51) : 8192;
  const size_t page = getauxval(AT_PAGESZ), size = least + 8192;
  char *guarded =
      mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(guarded, page, PROT_NONE);
  exercise(guarded + page, size);
  char local[65536];
  exercise(local, sizeof local);
  printf("steps %d\n", sink);
}
