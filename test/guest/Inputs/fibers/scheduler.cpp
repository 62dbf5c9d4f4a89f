// It uses Boost.Context with -DBOOST, and otherwise ucontext, whose stacks -DLOCAL_STACKS puts on the
// thread's own. With -DJUMPS only the first switch to a fiber uses ucontext, as in QEMU.
#include "scheduler.hpp"

#include <cstddef>

constexpr std::size_t StackBytes = 64 << 10;
static int current;

#ifdef BOOST
#include <boost/context/fiber.hpp>

namespace context = boost::context;

static context::fiber *homes[2];

void yieldFiber() {
  context::fiber &home = *homes[current];
  home = std::move(home).resume();
}

// Boost ends the fibers with an exception.
void schedule(void (*const (&bodies)[2])(), int turns, void (*between)()) {
  context::fiber fibers[2];
  for (int index = 0; index < 2; ++index)
    fibers[index] = {std::allocator_arg, context::fixedsize_stack(StackBytes),
                     [&bodies, index](context::fiber &&home) {
                       homes[index] = &home;
                       bodies[index]();
                       return std::move(home);
                     }};
  for (int turn = 0; turn < 2 * turns; ++turn) {
    current = turn % 2;
    fibers[current] = std::move(fibers[current]).resume();
    between();
  }
}

#else
#include <csetjmp>
#include <sys/mman.h>
#include <ucontext.h>

static ucontext_t home, fibers[2];

#ifdef JUMPS
static sigjmp_buf homeJump, fiberJumps[2];
static void (*starting)();

void yieldFiber() {
  if (sigsetjmp(fiberJumps[current], 0) == 0)
    siglongjmp(homeJump, 1);
}

static void resumeFiber() {
  if (sigsetjmp(homeJump, 0) == 0)
    siglongjmp(fiberJumps[current], 1);
}

static void waitAndRun() {
  void (*const body)() = starting;
  yieldFiber();
  body();
  yieldFiber();
}

static void startFiber(void (*body)()) {
  starting = body;
  makecontext(&fibers[current], waitAndRun, 0);
  if (sigsetjmp(homeJump, 0) == 0)
    swapcontext(&home, &fibers[current]);
}
#else
void yieldFiber() { swapcontext(&fibers[current], &home); }
static void resumeFiber() { swapcontext(&home, &fibers[current]); }
static void startFiber(void (*body)()) { makecontext(&fibers[current], body, 0); }
#endif

void schedule(void (*const (&bodies)[2])(), int turns, void (*between)()) {
#ifdef LOCAL_STACKS
  char stacks[2 * StackBytes];
#else
  // A new thread's own stack lies just above these.
  auto *const stacks = static_cast<char *>(
      mmap(nullptr, 2 * StackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
#endif
  for (int index = 0; index < 2; ++index) {
    getcontext(&fibers[index]);
    fibers[index].uc_stack = {.ss_sp = stacks + (1 - index) * StackBytes, .ss_size = StackBytes};
    fibers[index].uc_link = &home;
    current = index;
    startFiber(bodies[index]);
  }
  for (int turn = 0; turn < 2 * turns; ++turn) {
    current = turn % 2;
    resumeFiber();
    between();
  }
  for (current = 0; current < 2; ++current)
    resumeFiber();
}
#endif
