// Calls the functions that are tagged "retry" again when they time out, up to three times in all.
#include <weft/weft.hpp>

#include <cstdio>

struct Timeout {};

// A second try gets the arguments as the first left them, so the function must not move from them.
WEFT_TAG("retry") static int fetch(const char *key) {
  static int attempts = 0;
  if (++attempts < 3)
    throw Timeout();
  return key[0];
}

int main() { // NOLINT(bugprone-exception-escape): a mistake in the pointcut should end it.
  const weft::Advice retry = weft::instead("tag:retry", [](weft::Call &call) {
    for (int triesLeft = 2; triesLeft > 0; --triesLeft) {
      try {
        return call.proceed();
      } catch (const Timeout &) {
        std::printf("%s timed out; trying again\n", call.function().name());
      }
    }
    call.proceed();
  });

  std::printf("fetched %d\n", fetch("A"));
}
