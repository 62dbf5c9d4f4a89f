// Options change again and again while threads call and throw. Every call is then whole, and has
// either its own value or none.
// RUN: %fresh && %weft_cxx -O1 -pthread --weft-scope=namespace:work %s -o program && ./program
// RUN: trace-dump export --format=jsonl out > calls
// RUN: grep -q '"text": *"inner"' calls && grep -v args calls | grep -c work::inner
// RUN: grep work::inner calls | grep args | not grep -v '"text": *"inn'
// RUN: not grep -E '"exit": *"(open|jump)"' calls
// REQUIRES: llvm22
#include <weft/trace.hpp>

#include <atomic>
#include <thread>

static std::atomic<int> rounds;
static std::atomic<bool> done;

namespace work {

int inner(const char *text, int number) {
  if (number % 4 == 0)
    throw number;
  return text[0];
}

void outer(int number) {
  try {
    inner("inner", number);
  } catch (int) {
    std::this_thread::yield();
  }
}

} // namespace work

int main() {
  const auto loop = [] {
    while (!done)
      work::outer(++rounds);
  };
  std::thread first(loop), second(loop);
  for (int repeat = 0; repeat < 30; ++repeat)
    for (const char *options : {"all,dir=out", "values=all,values=exception:*",
                                "work::inner,values=all,max-text=3", "all,under=work::outer"}) {
      weft::startTrace(options);
      for (const int start = rounds; rounds < start + 8;)
        std::this_thread::yield();
    }
  done = true;
  first.join();
  second.join();
}
