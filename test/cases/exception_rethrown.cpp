// Exceptions are rethrown, thrown during unwinding, and caught by the C++ library's own code.
// NEEDS: glibc the C++ library that stands in on musl has no streams there
// EXIT: 0
// CALLS: fail 30
// PARENT: clean_up_and_swallow Guard::~Guard
// PARENT: Guard::~Guard guarded
// PARENT: after_catch main
// PARENT: Broken::overflow main
// ENDS: fail throw 30
// ENDS: rethrow throw 10
// ENDS: clean_up_and_swallow return 10
#include <cstdio>
#include <ostream>

static volatile int sink;

[[gnu::noinline]] void fail() { throw 1; }

[[gnu::noinline]] void clean_up_and_swallow() {
  try {
    fail();
  } catch (int) {
    sink = 1;
  }
}

struct Guard {
  [[gnu::noinline]] ~Guard() {
    clean_up_and_swallow();
    sink = 2;
  }
};

[[gnu::noinline]] void guarded() {
  Guard guard;
  fail();
}

[[gnu::noinline]] void rethrow() {
  try {
    guarded();
  } catch (...) {
    sink = 3;
    throw;
  }
}

struct Broken : std::streambuf {
  int overflow(int) override {
    fail();
    return 0;
  }
};

[[gnu::noinline]] void after_catch(bool bad) { std::printf("%d", bad); }

int main() {
  for (int round = 0; round < 10; ++round) {
    try {
      rethrow();
    } catch (int) {
      after_catch(false);
    }
    Broken buffer;
    std::ostream stream(&buffer);
    stream.put('x');
    after_catch(stream.bad());
  }
}
