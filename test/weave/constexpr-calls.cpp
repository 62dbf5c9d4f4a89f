// A constexpr function that the source calls at run time is called, even in a condition that Clang
// could work out. Where the language needs a constant, it still gets one.
// RUN: %weft_cxx -std=c++20 -O0 -g -Wall -Werror %s -o %t && %t
// RUN: %weft_cxx -std=c++20 -O2 -fsanitize=undefined,implicit-conversion -fsanitize-trap=all %s -o %t && %t
// RUN: %weft_cxx -std=c++20 -fprofile-instr-generate -fcoverage-mapping -S -emit-llvm %s -o - \
// RUN:   | not grep __weft_unfolded
#include <weft/weft.hpp>

#include <array>
#include <cassert>

enum class Mode : unsigned char { Off, On };
struct Settings {
  int level;
};

constexpr bool enabled() { return false; }
constexpr Mode mode() { return Mode::Off; }
constexpr Settings settings() { return {0}; }
constexpr int nested() { return enabled() ? 1 : 0; }
template <class T> T instance() { return !enabled() || mode() == Mode::Off ? 0 : 1; }

struct Member {
  int value = 0;
  Member() : value(enabled() ? 1 : 0) {}
};

static int count(int one) {
  int seen = 0;
  if (enabled())
    ++seen;
  if (__builtin_expect(enabled(), 0))
    ++seen;
  if (settings().level > 0)
    ++seen;
  switch (mode()) {
  case Mode::On:
    ++seen;
    break;
  case Mode::Off:
    break;
  }
  seen += enabled() && one;
  seen += settings().level;
  seen += [] { return enabled() ? 1 : 0; }();
  seen += [](auto) { return enabled() ? 1 : 0; }(0);
  return seen + nested() + instance<int>() + instance<char>() + Member().value;
}

static_assert(nested() == 0);
constinit std::array<int, nested() + 1> constants = {nested()};

int main(int one, char **) {
  assert(count(one) == 0);
  const auto first = weft::mock("enabled", [] { return true; });
  const auto second = weft::mock("mode", [] { return Mode::On; });
  const auto third = weft::mock("settings", [] { return Settings{1}; });
  assert(count(one) == 12);

  constexpr int fixed = enabled() ? 1 : 0;
  if constexpr (enabled())
    return 1;
  return fixed + constants[0];
}
