// Options that depend on the calls around a call, repeated options, callers, and values as text.
// RUN: %weft_cxx -std=c++17 -O2 --weft-light=brief -Wall -Wextra -Werror %s -o %t && %t
#include "Inputs/expect.h"

#include <weft/weft.hpp>

#include <csetjmp>
#include <ucontext.h>

using weft::Call;

struct Account {
  void set(int value) { balance = value; }
  void add(int amount) { set(balance + amount); }
  void pay(Account &other, int amount) {
    add(-amount);
    other.add(amount);
  }
  void fail() {
    set(-1);
    throw 1;
  }
  int balance = 0;
};

static void leaf() {}
static void first() { leaf(); }
static void second() { leaf(); }
static void both() {
  first();
  leaf();
}
[[gnu::noinline]] void brief() { asm volatile(""); }
static int variadic(int count, ...) { return count; }

static std::jmp_buf landing;
static void jumper() { std::longjmp(landing, 1); }
static void catcher() {
  if (setjmp(landing) == 0)
    jumper();
  leaf();
}

static ucontext_t home, fiber;
static void inFiber() {
  leaf();
  swapcontext(&fiber, &home);
  leaf();
}
static void scheduler() {
  static char stack[1 << 18];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &home;
  makecontext(&fiber, inFiber, 0);
  for (int turn = 0; turn < 2; ++turn) {
    swapcontext(&home, &fiber);
    leaf();
  }
}

static std::string seen;
static void noteName(Call &call) { (seen += call.function().name()) += ' '; }
static bool saw(const char *expected) {
  if (seen != expected)
    fprintf(stderr, "saw %s\n", seen.c_str());
  return std::exchange(seen, "") == expected;
}

static void outermostCallsOnly() {
  Account one, other;
  {
    const auto all = weft::after("class:Account", noteName, weft::outermost);
    one.pay(other, 1);
    try {
      one.fail();
    } catch (int) {
      one.set(0);
    }
    EXPECT(saw("Account::pay Account::fail Account::set "));
  }
  const auto own = weft::after("class:Account", noteName, weft::outermost, weft::onObject(other));
  one.pay(other, 1);
  EXPECT(saw("Account::add "));
}

static void notUnderSomeCalls() {
  int calls = 0;
  const auto rule = weft::before(
      "leaf", [&] { ++calls; }, weft::notUnder("first"), weft::notUnder("second,jumper"));
  for (int round = 0; round < 5000; ++round) {
    both();
    second();
  }
  catcher();
  EXPECT(calls == 5001);
  const auto between = weft::before("leaf", noteName, weft::under("both"), weft::notUnder("first"));
  both();
  leaf();
  EXPECT(saw("leaf "));
  EXPECT_ERROR("nearest: first", weft::before("leaf", noteName, weft::notUnder("frist")));
}

static void repeatedOptionsAddUp() {
  const auto under = weft::before("leaf", noteName, weft::under("first"), weft::under("second"));
  first();
  second();
  leaf();
  EXPECT(saw("leaf leaf "));
  Account accounts[3];
  const auto on = weft::before("Account::set", noteName, weft::onObject(accounts[0]),
                               weft::onObject(accounts[2]));
  for (Account &account : accounts)
    account.set(1);
  EXPECT(saw("Account::set Account::set "));
}

static void passesOverWhatIsUnfit() {
  EXPECT_ERROR("cannot advise", weft::instead("leaf,brief,variadic", noteName));
  const auto fit = weft::instead("leaf,brief,variadic", noteName, weft::passOverUnfit);
  brief();
  leaf();
  EXPECT(variadic(1) == 1 && saw("leaf "));
  EXPECT_ERROR("that can take the advice", weft::instead("brief", noteName, weft::passOverUnfit));
}

[[gnu::noinline]] static void namesCallers() {
  const auto callers = weft::after(
      "leaf", [](Call &call) { (seen += call.caller() ? call.caller()->name() : "none") += ' '; });
  both();
  leaf();
  catcher();
  EXPECT(saw("first both namesCallers catcher "));
  scheduler();
  EXPECT(saw("inFiber scheduler inFiber scheduler "));
}

struct Point {
  int x, y;
};
static std::vector<int> describe(const std::string & /*name*/, Point at, FILE * /*out*/) {
  return {at.x, at.y};
}

static void showsValuesAsText() {
  const auto texts = weft::after("describe,Account::set", [](Call &call) {
    for (size_t index = 0; index < call.function().parameterCount(); ++index)
      seen += call.argText(index) + ' ';
    seen += "= " + call.resultText() + ';';
    EXPECT_ERROR("asked for argument 3", call.argText(3));
  });
  describe("pear", {1, 2}, nullptr);
  Account().set(5);
  EXPECT(saw("\"pear\" {x=1, y=2} null = [1, 2];5 = ;"));
  describe(std::string(256, 'a'), {}, nullptr);
  EXPECT(std::exchange(seen, "").find(std::string(256, 'a') + "\" {x=0") == 1);

  const auto byTypedef = weft::before("describe", [](Call &call) {
    const weft_type *const type = weft_type_named("FILE *", 6, sizeof(FILE *), nullptr);
    EXPECT(weft_call_argument(call.handle(), 2, type, nullptr));
  });
  describe("", {}, nullptr);
}

static void countsOnlyWhatExists() {
  const weft::Footprint touched = weft::traceBlock([] { both(); });
  EXPECT(touched.callsTo("leaf()") == 2 && touched.callsTo("first,both") == 2);
  EXPECT(touched.callsTo("second") == 0 && touched.callsTo("class:Account") == 0);
  EXPECT_ERROR("nearest: leaf", touched.callsTo("leaff"));
  EXPECT_ERROR("'leaf(int)' matched nothing", touched.callsTo("first,leaf(int)"));
  EXPECT_ERROR("selects no woven function", touched.callsTo(""));
}

int main() {
  outermostCallsOnly();
  notUnderSomeCalls();
  repeatedOptionsAddUp();
  passesOverWhatIsUnfit();
  namesCallers();
  showsValuesAsText();
  countsOnlyWhatExists();
}
