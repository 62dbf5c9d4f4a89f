// Prints the nanoseconds that one round of the named kind takes: with a second argument, after a block.
#include <weft/weft.hpp>

#include <chrono>
#include <csetjmp>
#include <cstdio>

namespace {

volatile int effects;

struct Cart {
  [[gnu::noinline]] void add() { effects = 1; }
  [[gnu::noinline]] void fill(int count) {
    for (int index = 0; index < count; ++index)
      add();
  }
};

[[gnu::noinline]] void fail() { throw 1; }

[[gnu::noinline]] void survive() {
  try {
    fail();
  } catch (int) {
    effects = 2;
  }
}

[[gnu::noinline]] void jump() {
  static std::jmp_buf landing;
  if (setjmp(landing) == 0)
    std::longjmp(landing, 1);
}

template <class Round> void time(int rounds, Round round) {
  const auto start = std::chrono::steady_clock::now();
  for (int index = 0; index < rounds; ++index)
    round();
  const std::chrono::duration<double, std::nano> all = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", all.count() / rounds);
}

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
  const std::string_view kind = argc > 1 ? argv[1] : "";
  Cart cart;
  const auto smallBlock = [&] { weft::traceBlock([&] { cart.fill(10); }); };
  if (kind == "first block")
    time(1, smallBlock);
  if (kind == "block" || argc > 2)
    smallBlock();
  // Functions stay armed for some calls after a block, in case another follows.
  if (argc > 2)
    cart.fill(200'000);
  if (kind == "block")
    time(100'000, smallBlock);
  if (kind == "call in a block")
    weft::traceBlock([&] { time(3'000'000, [&]() WEFT_SKIP { cart.add(); }); });
  if (kind == "call") {
    cart.fill(1);
    time(100'000'000, [&] { cart.add(); });
  }
  if (kind == "throw")
    time(50'000, survive);
  if (kind == "jump")
    time(5'000'000, jump);
  if (kind == "mark")
    time(20'000'000, [] { weft::mark("retry"); });
}
