// colours STEPS [spin|toggle] [thread]: two fibers, whose functions never call each other's.
#include "scheduler.hpp"

#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <random>
#include <weft/trace.h>

#define CALLED [[gnu::noinline, clang::disable_tail_calls]]

static int steps;
static bool spins, toggles;

// Starts or stops the trace, on whichever stack is in use.
static void toggleSometimes() {
  static std::minstd_rand random(1);
  if (!toggles || random() % 8 != 0)
    return;
  if (weft_trace_is_on())
    weft_trace_stop();
  else if (!weft_trace_start(nullptr, nullptr))
    std::abort();
}

template <void (*End)()> struct AtEnd {
  [[gnu::always_inline]] ~AtEnd() { End(); }
};

#define FIBER(colour)                                                                              \
  CALLED void colour##Leaf() { toggleSometimes(); }                                                \
  CALLED void colour##End() { toggleSometimes(); }                                                 \
  CALLED void colour##Step() { colour##Leaf(), yieldFiber(), colour##Leaf(); }                     \
  CALLED void colour() {                                                                           \
    const AtEnd<colour##End> end;                                                                  \
    for (int step = 0; step < steps; ++step)                                                       \
      colour##Step();                                                                              \
    yieldFiber();                                                                                  \
  }

FIBER(red)
FIBER(blue)

CALLED void between() {
  toggleSometimes();
  for (volatile int step = 0; spins && step < 30'000'000;)
    step = step + 1;
}

CALLED void *run(void *) {
  schedule({red, blue}, steps + 1, between);
  return nullptr;
}

int main(int argc, char **argv) {
  steps = std::atoi(argv[1]);
  spins = argc > 2 && std::strcmp(argv[2], "spin") == 0;
  toggles = argc > 2 && std::strcmp(argv[2], "toggle") == 0;
  if (std::strcmp(argv[argc - 1], "thread") != 0)
    return run(nullptr) != nullptr;
  pthread_t thread;
  return pthread_create(&thread, nullptr, run, nullptr) || pthread_join(thread, nullptr);
}
