// A little of everything that a trace can hold, for the fuzzer to start from. With an argument, it
// dies before its end.
#include <csetjmp>
#include <csignal>
#include <optional>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

#include <weft/weft.hpp>

enum class Unit { Piece, Gram };

struct Item {
  std::string name;
  std::optional<double> price;
  Unit unit;
  unsigned char code[3];
};

struct Store {
  virtual ~Store() { sold = -1; }
  virtual bool sell(int count) { return (sold += count) < 9; }
  int sold = 0;
};

struct Outlet : Store {
  bool sell(int count) override { return Store::sell(2 * count); }
};

const char *order(Store &store, const std::vector<Item> &items, int count) {
  if (!store.sell(count))
    throw std::runtime_error("sold out");
  return items[0].name.c_str();
}

static void *shop(void *unused) {
  const weft::Span span("shop");
  Outlet outlet;
  try {
    for (int count = 1;; ++count) {
      order(outlet, {{"pear", 0.5, Unit::Gram, {1, 2, 3}}}, count);
      weft::counter("sold", outlet.sold);
    }
  } catch (const std::exception &) {
    weft::mark("closed");
  }
  return unused;
}

static std::jmp_buf landing;
static ucontext_t home, fiber;

static void jump(int depth) {
  if (depth == 0)
    std::longjmp(landing, 1);
  jump(depth - 1);
}

static void yield() { swapcontext(&fiber, &home); }

static void runFiber() {
  for (int round = 0; round < 3; ++round)
    yield();
}

int main(int argc, char ** /*argv*/) {
  pthread_t thread;
  pthread_create(&thread, nullptr, shop, nullptr);
  pthread_join(thread, nullptr);
  if (setjmp(landing) == 0)
    jump(3);

  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, runFiber, 0);
  swapcontext(&home, &fiber);
  swapcontext(&home, &fiber);

  if (fork() != 0)
    wait(nullptr);
  shop(nullptr);
  if (argc > 1)
    std::raise(SIGKILL);
}
