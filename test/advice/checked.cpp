// weft::mock<&F> and weft::spy<&F>, compiled by Clang and woven, and by GCC with and without RTTI.
// RUN: %weft_cxx -O2 --weft-scope=-app::notWoven --weft-light=app::light -c %S/Inputs/collaborators.cpp -o %t.o
// RUN: %weft_cxx -std=c++17 -DWOVEN --weft-calls=fopen -Wall -Wextra -Werror %s %t.o -o %t && %t
// RUN: %if llvm22 %{ g++ -std=c++20 -Wall -Wextra -Werror %s %t.o %runtime -o %t.gcc && %t.gcc %}
// RUN: %if llvm22 %{ %clangxx -std=c++17 -fno-rtti %s %t.o %runtime -o %t.bare && %t.bare %}
// LINT-FLAGS: -DWOVEN
#include "Inputs/collaborators.h"
#include "Inputs/expect.h"

#include <weft/weft.hpp>

#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace app;
using weft::Call;
using weft::mock;
using weft::spy;

static void takesEveryForm() {
  Db db;
  {
    const auto full = mock<&Db::write>([](int amount) { return amount < 10; });
    EXPECT(db.write(1) && !db.write(10) && db.total == 0);
  }
  {
    const auto generic =
        mock<&Db::write>([](auto &self, auto amount) { return self.total > amount; });
    EXPECT(db.write(-1) && !db.write(1));
  }
  {
    const auto more = mock<&Db::write>([](Call &call, int &amount) {
      ++amount;
      call.proceed();
    });
    EXPECT(db.write(1) && db.total == 2);
  }
  const auto bare = mock<&Db::write>([] { throw 5; });
  try {
    db.write(1);
    EXPECT(!"it threw");
  } catch (int thrown) {
    EXPECT(thrown == 5 && db.total == 2);
  }
}

static void convertsResults() {
  const auto size = mock<&Db::size>([] { return 7; });
  const auto open = mock<&Db::open>([](const char *) { return nullptr; });
  const std::string fake = "fake";
  const auto name = mock<&Db::name>([&]() -> auto & { return fake; });
  EXPECT(Db().size() == 7 && !Db::open("") && &Db().name() == &fake);
  const auto text = mock<&greet>([](auto &&...) { return "a text that is too long to be inline"; });
  const auto louder = mock<&greet>([](Call &call, const std::string &) {
    call.proceed();
    return call.result<std::string>() + "!";
  });
  EXPECT(greet("you") == "a text that is too long to be inline!");
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it must be a copy, and not a move.
  const auto copies = mock<&sink>([](Call &call, std::string) { call.proceed(); });
  const auto refers = mock<&sink>([](Call &call, std::string &&) { call.proceed(); });
  EXPECT(sink(std::string(40, 'a')) == 40);
  const auto pinned = mock<&pin>([](int value) { return Pinned(-value); });
  const auto moved = mock<&consume>([](std::unique_ptr<int> owner, auto &) { return -*owner; });
  std::vector<std::unique_ptr<int>> more;
  EXPECT(pin(1).value == -1 && consume(std::make_unique<int>(2), more) == -2);
}

#ifdef WOVEN
static int helper() { return 2; }
#endif

static void findsJustItsFunction() {
  Db db;
  const auto byInt = mock<weft::overload<int>(&Db::put)>([] { return -1; });
  const auto ofConst = mock<weft::constOverload<>(&Db::get)>([] { return -2; });
  EXPECT(db.put(1) == -1 && db.put("") == 2 && db.get() == 1 && std::as_const(db).get() == -2);
  const auto less = mock<(&Db::operator<)>([] { return true; });
  const auto inC = mock<c_double>([](int value) { return value; });
  const auto variadic = mock<&sum>([](int count) { return -count; });
  const auto lookAlike = mock<&S1_read>([] { return 9; });
  EXPECT(db < db && c_double(3) == 3 && sum(1, 2) == -1 && S0_read() == 0 && S1_read() == 9);
  const auto merged = mock<&Box<std::string>::merge>([](auto &, auto &right) { return right; });
  EXPECT(Box<std::string>().merge({"l"}, {"r"})[0] == "r" && Box<int>().merge({1}, {2})[0] == 1);
#ifdef __cpp_rtti
  const auto instance = mock<&width<int>>([] { return 0; });
  EXPECT(width<int>(db, db) == 0 && width<char>(db, db) == 1);
#else
  EXPECT_ERROR("Without RTTI", mock<&width<int>>([] { return 0; }));
#endif
#ifdef WOVEN
  const auto local = mock<&helper>([] { return 0; });
  const auto library = mock<&fopen>([] { return nullptr; });
  EXPECT(helper() == 0 && callOwnHelper() == 1 && !fopen("/dev/null", "r"));
#endif
}

static void coversOverrides() {
  Square square;
  Shape &shape = square;
  const auto sides = mock<&Shape::sides>(
      [&](const Shape &self, int scale) { return &self == &shape ? -scale : 0; });
  EXPECT(shape.sides(3) == -3 && square.sides(3) == -3 && square.sides(3L) == 0);
  const auto plain = mock<&Shape::plain>([] { return 0; });
  EXPECT(shape.plain() == 0 && square.plain() == 2);
  EXPECT_ERROR("another result type, app::Square *", mock<&Shape::self>([&] { return &shape; }));
}

static void isNeverSilent() {
  EXPECT_ERROR("app::notWoven() is not woven", mock<&notWoven>([] { return 0; }));
  EXPECT_ERROR("app::notWoven() is not woven", spy<&notWoven>());
  EXPECT_ERROR("--weft-calls=remove", spy<&::remove>());
  EXPECT_ERROR("it is woven light", spy<&light>());
}

static void newestWinsAndAllIsSeen() {
  Db db;
  const auto fixture = mock<&Db::write>([] { return false; });
  const auto seen = spy<&Db::write>();
  {
    const auto test = mock("app::Db::write", [](int) { return true; });
    EXPECT(db.write(1));
  }
  const weft::Footprint touched = weft::traceBlock([&] { EXPECT(!db.write(2)); });
  EXPECT(touched.callsTo("app::Db::write") == 1 && db.total == 0);
  EXPECT(seen.count() == 2 && seen.calls() == std::vector<std::tuple<int>>{{1}, {2}});
}

static void parametersPickAmongOverloads() {
  const auto byText = mock("app::Db::put", [](const std::string &) { return -2; });
  EXPECT(Db().put(1) == 1 && Db().put("") == -2);
  EXPECT_ERROR("cannot advise app::Db::put(", mock("app::Db::put", [](double) { return 0; }));
  EXPECT_ERROR("cannot advise app::Db::write(",
               mock("app::Db::put,app::Db::write", [](int) { return 0; }));
}

static void spiesCopy() {
  auto names = spy<&greet>();
  EXPECT(greet("a name that is too long to be inline").size() > 30);
  EXPECT(std::get<0>(names.calls().at(0)) == "a name that is too long to be inline");
  names.clear();
  std::thread other([] {
    for (int round = 0; round < 1000; ++round)
      greet("other");
  });
  for (int round = 0; round < 1000; ++round)
    EXPECT(greet("own").size() == 9 && !names.calls().empty());
  other.join();
  EXPECT(names.count() == 2000 && names.calls().size() == 2000);

  const auto owners = spy<&consume>();
  std::vector<std::unique_ptr<int>> more;
  EXPECT(consume(std::make_unique<int>(2), more) == 2);
  EXPECT(owners.calls().at(0) == std::tuple(weft::NotCopied(), &more));
}

static void spiesSurviveFork() {
  const auto seen = spy<&c_double>();
  std::thread other([] {
    for (int round = 0; round < 200000; ++round)
      c_double(round);
  });
  for (int round = 0; round < 10; ++round) {
    if (fork() == 0) {
      alarm(100);
      _exit(c_double(0));
    }
    int status = -1;
    EXPECT(wait(&status) > 0 && status == 0);
  }
  other.join();
  EXPECT(seen.count() == 200000);
}

int main() {
  takesEveryForm();
  convertsResults();
  findsJustItsFunction();
  coversOverrides();
  isNeverSilent();
  newestWinsAndAllIsSeen();
  parametersPickAmongOverloads();
  spiesCopy();
  spiesSurviveFork();
}
