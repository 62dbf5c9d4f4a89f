// A ring's open calls stay right through recursion, jumps and fibers, wherever its buffers end.
// RUN: %fresh
// RUN: %weft_cc -O2 %s -o program
// RUN: env WEFT=trace:dir=whole ./program
// RUN: env WEFT=trace:ring=256K,dir=ring ./program
// RUN: trace-dump export --format=jsonl whole -o whole.jsonl
// RUN: trace-dump export --format=jsonl ring -o ring.jsonl
// RUN: python3 %S/Inputs/same_ending.py whole.jsonl ring.jsonl
#include <setjmp.h>
#include <ucontext.h>

static volatile int sink;
static unsigned seed = 1;
static jmp_buf recovery;
static ucontext_t scheduler, fiber;
static _Alignas(16) char stack[64 << 10];

__attribute__((noinline)) static void leaf(void) { sink++; }

__attribute__((noinline)) static void wander(int depth, int mayJump) {
  seed = seed * 1103515245 + 12345;
  if (mayJump && seed % 5003 == 0)
    longjmp(recovery, 1);
  for (unsigned children = depth == 0 ? 0 : (seed >> 16) % 4; children > 0; --children)
    wander(depth - 1, mayJump);
  leaf();
}

__attribute__((noinline)) static void inFiber(void) {
  for (int round = 0; round < 40; ++round)
    wander(12, 0);
}

__attribute__((noinline)) static void descend(int levels) {
  for (volatile int round = 0; round < 10; ++round)
    if (levels % 3 != 0 || setjmp(recovery) == 0)
      wander(12, levels % 3 == 0);
  if (levels % 7 == 0) {
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, inFiber, 0);
    swapcontext(&scheduler, &fiber);
  }
  if (levels > 0)
    descend(levels - 1);
  sink++;
}

int main(void) { descend(22); }
