// Boost fibers on adjacent stacks yield inside nested calls, and are unwound when destroyed early.
// FLAGS: -lboost_context
// NEEDS: host-libraries it links a library that was built for this machine
// EXIT: 0
// CALLS: produce 20
// CALLS: yield_value 200
// CALLS: after_yield 180
// PARENT: yield_value produce
// PARENT: after_yield produce
// PARENT: consume main
// PARENT: Guard::~Guard produce
// PARENT: after_fibers main
// ENDS: produce throw 20
#include <boost/context/fiber.hpp>
#include <cstdio>

namespace context = boost::context;

static volatile int value, total, unwound;

struct Guard {
  [[gnu::noinline]] ~Guard() { unwound = unwound + 1; }
};

[[gnu::noinline]] void yield_value(context::fiber &scheduler, int next) {
  value = next;
  scheduler = std::move(scheduler).resume();
}

[[gnu::noinline]] void after_yield() { total = total + 1; }

[[gnu::noinline]] context::fiber produce(context::fiber &&scheduler) {
  Guard guard;
  for (int next = 0;; ++next) {
    yield_value(scheduler, next);
    after_yield();
  }
}

[[gnu::noinline]] void consume() { total = total + value; }

[[gnu::noinline]] void after_fibers() { std::printf("total %d, unwound %d\n", total, unwound); }

int main() {
  {
    context::fiber fibers[20];
    for (context::fiber &fiber : fibers)
      fiber = {std::allocator_arg, context::fixedsize_stack(32768), &produce};
    for (int round = 0; round < 10; ++round)
      for (context::fiber &fiber : fibers) {
        fiber = std::move(fiber).resume();
        consume();
      }
  }
  after_fibers();
}
