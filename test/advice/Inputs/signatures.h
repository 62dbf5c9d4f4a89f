// What generate.py's programs are made of. Each type has a value for each number: make() gives it
// and is() recognises it.
#pragma once

#include "expect.h"

#include <weft/advice.hpp>

// Inlining these into hundreds of functions would only make the test slow.
#define HELPER [[gnu::noinline]] inline

template <class T> struct Tag {};

enum class Colour : short {};
using Floats = float __attribute__((vector_size(16)));
struct Empty {};

inline int alive;

struct Counted {
  HELPER explicit Counted(int value) : value(value) { ++alive; }
  HELPER Counted(const Counted &other) : value(other.value) { ++alive; }
  HELPER ~Counted() {
    EXPECT(self == this);
    *const_cast<Counted *volatile *>(&self) = nullptr;
    --alive;
  }

  int value;
  Counted *self = this;
};

struct MoveOnly : Counted {
  using Counted::Counted;
  MoveOnly(MoveOnly &&) = default;
};

template <class T> HELPER T make(Tag<T> /*type*/, int n) {
  if constexpr (std::is_same_v<T, bool>)
    return n % 2 != 0;
  else if constexpr (std::is_floating_point_v<T>)
    return T(n) / 3;
  else if constexpr (std::is_integral_v<T>)
    return T(static_cast<unsigned __int128>(n + 1) * 0x9e3779b97f4a7c15 * 0xbf58476d1ce4e5b9);
  else
    return T(n);
}
HELPER Floats make(Tag<Floats> /*type*/, int n) { return Floats{1, 2, 3, 4} * float(n + 1); }
HELPER const char *make(Tag<const char *> /*type*/, int n) {
  static const char texts[100] = {};
  return texts + n;
}
HELPER Empty make(Tag<Empty> /*type*/, int /*n*/) { return {}; }

template <class T> HELPER std::enable_if_t<std::is_scalar_v<T>, bool> is(T value, int n) {
  return value == make(Tag<T>(), n);
}
HELPER bool is(Floats value, int n) {
  const Floats wanted = make(Tag<Floats>(), n);
  return value[0] == wanted[0] && value[3] == wanted[3];
}
HELPER bool is(Empty /*value*/, int /*n*/) { return true; }
HELPER bool is(const Counted &value, int n) { return value.value == n && value.self == &value; }

// A function expects its arguments to count up from `given`, and returns the value for Returned.
inline int given, runs;
constexpr int Returned = 40, Changed = 21, Replaced = 61;

HELPER void arrived(bool isRight) { EXPECT(isRight); }
HELPER int ran() { return ++runs, Returned; }

struct Access {
  void (*changeArgument)(weft::Call &, int index);
  void (*replaceResult)(weft::Call &);
};

template <class T> void changeArgument(weft::Call &call, int index) {
  T &argument = call.arg<T>(index);
  EXPECT(is(argument, index));
  argument.~T();
  new (&argument) T(make(Tag<T>(), Changed + index));
}

template <class T> T replacement() { return make(Tag<T>(), Replaced); }

template <class T> void replaceResult(weft::Call &call) {
  EXPECT(!call.hasResult() || is(call.result<T>(), Returned));
  call.makeResult(replacement<T>);
}

template <class T> constexpr Access accessTo{changeArgument<T>, replaceResult<T>};

struct Case {
  bool (*returns)(int n);
  const Access *result;
  const Access *parameters[10];
};

inline void check(const Case *cases, size_t count) {
  const Case *current = nullptr;
  const auto expectAll = [&](const weft::Advice & /*advice*/, int arguments, int result, int each) {
    given = arguments;
    for (current = cases; current != cases + count; ++current) {
      runs = 0;
      EXPECT(current->returns(result) && runs == each && alive == 0);
    }
  };
  const auto change = [&](weft::Call &call) {
    for (int index = 0; current->parameters[index]; ++index)
      current->parameters[index]->changeArgument(call, index);
  };
  const auto replace = [&](weft::Call &call) { current->result->replaceResult(call); };
  const auto passThrough = [](weft::Call &call) { call.proceed(); };
  const auto repeat = [](weft::Call &call) { call.proceed(), call.proceed(); };
  const auto wrap = [&](weft::Call &call) { change(call), call.proceed(), replace(call); };

  const char *const all = "call*,C*::call*";
  expectAll({}, 0, Returned, 1);
  expectAll(weft::instead(all, passThrough), 0, Returned, 1);
  expectAll(weft::instead(all, repeat), 0, Returned, 2);
  expectAll(weft::instead(all, wrap), Changed, Replaced, 1);
  expectAll(weft::instead(all, replace), 0, Replaced, 0);
  expectAll(weft::beforeAndAfter(all, change, replace), Changed, Replaced, 1);
  printf("%zu signatures\n", count);
}
