// The C++ API, compiled by Clang and woven itself, and by GCC without RTTI.
// RUN: %weft_cxx -O2 -c %S/Inputs/subjects.cpp -o %t.o
// RUN: %weft_cxx -std=c++17 -Wall -Wextra -Werror -I%S/Inputs %s %t.o -o %t && %t
// RUN: %if llvm22 %{ g++ -std=c++17 -fno-rtti -Wall -Wextra -Werror -I%S/Inputs %s %t.o %runtime -o %t.gcc && %t.gcc %}

// What cannot be an exception ends the process with one line.
// DEFINE: %{dies} = sh -c '%t $0 2>&1; echo status $?'
// RUN: (%{dies} no-result; %{dies} skip; %{dies} noreturn; %{dies} noexcept; %{dies} noexcept-int; %{dies} unwinding; %{dies} proceed) | FileCheck %s
// CHECK:      weft: advice on app::add(int, int) left the call without a result; proceed, or set a result of type int
// CHECK-NEXT: status 2
// CHECK-NEXT: weft: advice on app::add(int, int) left the call without a result
// CHECK-NEXT: status 2
// CHECK-NEXT: weft: advice on app::stop() returned, but the function never does
// CHECK-NEXT: status 2
// CHECK-NEXT: weft: advice on app::safe(int) threw ({{.*}}took argument 0 for double{{.*}}), but its callers expect no exception
// CHECK-NEXT: status 2
// CHECK-NEXT: weft: advice on app::safe(int) threw, but its callers expect no exception
// CHECK-NEXT: status 2
// CHECK-NEXT: weft: advice on app::divide(int, int) threw (not a std::exception), while the call was unwinding
// CHECK-NEXT: status 2
// CHECK-NEXT: weft: advice on app::touch() called proceed, which only `instead` advice may do
// CHECK-NEXT: status 2
#include "expect.h"
#include "subjects.h"

#include <pthread.h>
#include <weft/weft.hpp>

using namespace app;
using weft::Advice;
using weft::Call;

static std::string seen;

static auto note(const char *text) {
  return [text] { seen += text; };
}

static bool saw(const char *text) { return std::exchange(seen, "") == text; }

template <class Run> static int thrownBy(Run run) {
  try {
    run();
  } catch (int value) {
    return value;
  }
  return 0;
}

static void describesTheFunction() {
  const Advice advice = weft::before("app::Store::price,app::pick", [](Call &call) {
    const weft::Function function = call.function();
    EXPECT(strstr(function.file(), "subjects.cpp") && function.line() > 10);
    seen = seen + function.className() + " " + function.name() + " " + function.result().type;
    for (size_t index = 0; index < function.parameterCount(); ++index) {
      const weft_value &parameter = function.parameter(index);
      seen = seen + " " + parameter.type + (parameter.passing ? "&" : ":") + parameter.name;
    }
    EXPECT(function.takes<int>(0) && !function.takes<unsigned>(0) && function.returns<int>());
  });
  Store().price(1);
  EXPECT(saw("app::Store app::Store::price int int:count"));
  int value = 0;
  pick(value, value);
  EXPECT(saw(" app::pick int int&first int&second"));
}

static void firstAttachedIsOutermost() {
  Advice outer = weft::beforeAndAfter("app::touch", note("a"), note("A"));
  const Advice middle = weft::instead("app::touch", [](Call &call) {
    seen += "(";
    call.proceed();
    call.proceed();
    seen += ")";
  });
  const Advice inner = weft::beforeAndAfter("app::touch", note("b"), note("B"));
  runs = 0;
  touch();
  EXPECT(saw("a(bBbB)A") && runs == 2);
  outer = weft::before("app::touch", note("c"));
  touch();
  EXPECT(saw("(bcBbcB)"));
}

static void changesValues() {
  const Advice arguments = weft::before("app::add", [](Call &call) { call.arg<int>(1) *= 10; });
  const Advice result = weft::after("app::add", [](Call &call) { ++call.result<int>(); });
  EXPECT(add(1, 2) == 22 && twice(1) == 12);

  const Advice texts = weft::instead("app::join", [](Call &call) {
    call.arg<std::string>(0) += call.arg<const std::string &>(1);
    call.proceed();
    call.setResult(call.result<std::string>());
  });
  EXPECT(join("a text that is too long to be kept in place ", "b").substr(43) == " bb");

  const Advice owner = weft::instead("app::pass", [](Call &call) {
    call.setResult(std::move(call.arg<std::unique_ptr<int>>(0)));
  });
  EXPECT(*pass(std::make_unique<int>(5)) == 5);

  static int other = 0;
  const Advice reference = weft::after("app::pick", [](Call &call) {
    EXPECT_ERROR("temporary", call.setResult(3));
    call.setResult(other);
  });
  int value = 0;
  EXPECT(&pick(value, value) == &other);

  const Advice variadic = weft::before("app::sum", [](Call &call) { call.setResult(-1); });
  EXPECT(sum(1, 2) == -1);
  const Advice constructor =
      weft::before("app::Outlet::Outlet", [](Call &call) { call.arg<int>(0) = 3; });
  EXPECT(Outlet(1).discount == 3);
}

static void findsTheObject() {
  Outlet outlet(1), other(2);
  const Store &store = outlet;
  const void *found = nullptr;
  Advice advice = weft::before("class:app::Store+&*::price", [&](Call &call) {
    found = &call.self<Store>();
    EXPECT_ERROR("use app::Outlet or one of its bases", call.self<Counted>());
    call.setSelf(other);
  });
  EXPECT(store.price(1) == 8 && found == &store);

  advice = weft::before("app::Reader::read", [&](Call &call) { found = &call.self<Shared>(); });
  Buffered buffered;
  buffered.read();
  EXPECT(found == static_cast<Shared *>(&buffered));

  advice = weft::before("app::*", note("x"), weft::onObject(store));
  store.price(1);
  outlet.id();
  EXPECT(saw("xx"));
  other.price(1);
  other.id();
  Store::tax(1);
  EXPECT(saw(""));
  advice = weft::before("*::price", note("x"), weft::onObject(static_cast<Named &>(outlet)));
  store.Store::price(1);
  EXPECT(saw("x"));
}

static void destroysEachResultOnce() {
  const auto check = [](const Advice & /*advice*/, int expected) {
    EXPECT(make(1).value == expected);
    EXPECT(Counted::alive == 0);
  };
  check(weft::instead("app::make", [](Call &call) { call.setResult(Counted(2)); }), 2);
  check(weft::before("app::make", [](Call &call) { call.setResult<Counted>(3); }), 3);
  check(weft::after("app::make", [](Call &call) { call.setResult(Counted(4)); }), 4);
  check(weft::instead("app::make",
                      [](Call &call) {
                        call.setResult(Counted(9));
                        for (call.proceed(); call.result<Counted>().value < 5; call.proceed())
                          ++call.arg<int>(0);
                      }),
        5);
  check(weft::instead("app::make",
                      [](Call &call) {
                        call.proceed();
                        call.arg<int>(0) = -1;
                        EXPECT(thrownBy([&] { call.proceed(); }) == -1 && !call.hasResult());
                        call.makeResult([] { return Counted(6); });
                      }),
        6);

  const Advice outer =
      weft::after("app::make", [](Call &call) { seen += call.threw() ? "t" : "r"; });
  for (const bool replaces : {false, true}) {
    const auto fail = [=](Call &call) {
      if (replaces)
        call.proceed();
      throw 8;
    };
    const Advice advice =
        replaces ? weft::instead("app::make", fail) : weft::after("app::make", fail);
    for (int round = 0; round < 2; ++round)
      EXPECT(thrownBy([] { make(1); }) == 8 && Counted::alive == 0 && saw("t"));
  }
}

static void followsExceptions() {
  Advice advice = weft::after("app::divide", [](Call &call) {
    seen += call.threw() ? "t" : "r";
    if (call.threw())
      EXPECT_ERROR("did not return", call.result<int>());
  });
  EXPECT(divide(4, 2) == 2 && thrownBy([] { divide(4, 0); }) == 4 && saw("rt"));
  advice = weft::before("app::divide", [] { throw 5; });
  EXPECT(thrownBy([] { divide(4, 2); }) == 5 && thrownBy([] { divide(4, 2); }) == 5);
  advice = weft::instead("app::stop", [] { throw 6; });
  EXPECT(thrownBy(stop) == 6);
  // Its body cannot throw, but its declaration allows it.
  advice = weft::before("app::add", [] { throw 7; });
  EXPECT(thrownBy([] { twice(1); }) == 7);
}

static void keepsStateAndDoesNotRecurse() {
  Advice advice = weft::beforeAndAfter(
      "app::factorial", [](Call &call) { return call.arg<int>(0); },
      [](Call &call, int n) { seen += std::to_string(n * 100 + call.result<int>()); });
  EXPECT(factorial(3) == 6 && saw("101202306"));
  advice = weft::instead("app::factorial", [](Call &call) {
    seen += std::to_string(factorial(call.arg<int>(0)));
    call.proceed();
  });
  EXPECT(factorial(3) == 6 && saw("621"));
}

static void canBeLimited() {
  Advice advice = weft::before("app::add", note("x"), weft::under("app::twice"));
  add(1, 1);
  EXPECT(saw(""));
  twice(1);
  add(1, 1);
  EXPECT(saw("x"));

  advice = weft::before("app::touch", note("x"), weft::onThisThread);
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *none) { return touch(), none; }, nullptr);
  pthread_join(thread, nullptr);
  touch();
  EXPECT(saw("x"));
}

static void endsWithItsHandle() {
  const auto owned = std::make_shared<int>();
  Advice once;
  once = weft::before("app::touch", [&once, owned] {
    once.detach();
    seen += std::to_string(owned.use_count());
  });
  touch();
  touch();
  EXPECT(saw("2"));
  (void)weft::before("app::touch", [owned] {});
  EXPECT(owned.use_count() == 1);
  weft::before("app::label", note("k")).keep();
  label();
  EXPECT(saw("k"));
}

static void mocks() {
  const Advice plain = weft::mock("app::add", [](int left, int right) { return left * right; });
  const Advice nothing = weft::mock("app::touch", [] {});
  runs = 0;
  touch();
  EXPECT(twice(3) == 9 && runs == 0);
  const Advice method = weft::mock("class:app::Store+&*::price", [](const Store &store, int count) {
    return store.rate + count;
  });
  EXPECT(Outlet(0).price(1) == 11);
  const Advice moved = weft::mock(
      "app::pass", [](std::unique_ptr<int> owner) { return std::make_unique<int>(*owner + 1); });
  EXPECT(*pass(std::make_unique<int>(1)) == 2);
  const Advice pinned = weft::mock("app::pin", [](int value) { return Pinned(-value); });
  EXPECT(pin(1).value == -1);
  const Advice spy = weft::mock("app::make", [](Call &call, int &value) {
    ++value;
    call.proceed();
    return Counted(call.result<Counted>().value * 10);
  });
  EXPECT(make(1).value == 20);
  EXPECT(Counted::alive == 0);

  EXPECT_ERROR("app::add(int, int): it has 2 parameters and the mock has 1",
               weft::mock("app::add", [](int) { return 0; }));
  EXPECT_ERROR("parameter right; declare it as int",
               weft::mock("app::add", [](int, unsigned) { return 0; }));
  EXPECT_ERROR("the result; declare it as int", weft::mock("app::add", [](int, int) {}));
  EXPECT_ERROR("declare it as int const &",
               weft::mock("app::pick", [](int &first, int &) -> int & { return first; }));
}

static void refusesMistakes() {
  EXPECT_ERROR("nearest: app::touch", weft::before("app::tuoch", [] {}));
  EXPECT_ERROR("(", weft::before("app::add(", [] {}));
  EXPECT_ERROR("app::sum(int, ...): it is variadic", weft::instead("app::sum", [] {}));
  EXPECT(weft::before("later::*", [] {}, weft::allowUnmatched));

  const Advice narrow = weft::instead("app::byte", [](Call &call) {
    EXPECT_ERROR("before there was one", call.result<unsigned char>());
    EXPECT_ERROR("argument 0, but it has 0", call.arg<int>(0));
    EXPECT_ERROR("it has none", call.self<Store>());
    EXPECT_ERROR("256, which does not fit", call.setResult(256));
    EXPECT_ERROR("-1, which does not fit", call.setResult(-1));
    EXPECT_ERROR("null, which does not fit", call.setResult(nullptr));
    EXPECT_ERROR("app::byte() took its result for double", call.setResult(1.0));
    call.setResult(255);
  });
  EXPECT(byte() == 255);
  const Advice null = weft::instead("app::label", [](Call &call) { call.setResult(nullptr); });
  EXPECT(!label() && saw("k"));
}

static void die(std::string_view how) {
  weft::instead("app::stop", [] {}).keep();
  if (how == "no-result")
    weft::instead("app::add", [] {}).keep();
  if (how == "skip")
    weft::before("app::add", [](Call &call) { call.skip(); }).keep();
  if (how == "noexcept")
    weft::before("app::safe", [](Call &call) { call.arg<double>(0); }).keep();
  if (how == "noexcept-int")
    weft::instead("app::safe", [] { throw 1; }).keep();
  if (how == "unwinding")
    weft::after("app::divide", [] { throw 1; }).keep();
  if (how == "proceed")
    weft::before("app::touch", [](Call &call) { call.proceed(); }).keep();
  touch();
  thrownBy([] { divide(safe(add(1, 1)), 0); });
  stop();
}

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
  if (argc > 1)
    die(argv[1]);
  describesTheFunction();
  firstAttachedIsOutermost();
  changesValues();
  findsTheObject();
  keepsStateAndDoesNotRecurse();
  canBeLimited();
  endsWithItsHandle();
  mocks();
  refusesMistakes();
  destroysEachResultOnce();
  followsExceptions();
}
