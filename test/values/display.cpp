// Replay shows values as a debugger would, for the functions that values= selects and no others.
// DEFINE: %{run} = rm -rf %t.trace && mkdir %t.trace && env WEFT=trace:dir=%t.trace
// RUN: %weft_cxx -std=c++20 -O2 %s -o %t
// RUN: %{run},values=all,values=-secret %t && %replay --bare | FileCheck %s
// RUN: %{run},values=lengthy,max-text=3,max-items=2,max-depth=1 %t && %replay --bare | FileCheck %s --check-prefix=SHORT

// Every way of timing and dispatching records the same values.
// RUN: %{run},values=all,values=-secret,clock=adaptive %t && %replay --bare | FileCheck %s
// RUN: %{run},values=all,values=-secret,under=main %t && %replay --bare | FileCheck %s

// RUN: %if llvm22 %{ %weft_cxx -std=c++20 %libcxx %s -o %t %}
// RUN: %if llvm22 %{ %{run},values=all,values=-secret %t && %replay --bare | FileCheck %s %}
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

enum class Ripeness { Green, Ripe };
struct Point {
  int x, y;
};
struct Named {
  std::string name;
};
struct Fruit : Named {
  Ripeness ripeness : 2;
  Point at;
  char code[8];
  const Point &origin;
};
struct Cart {
  Point move(Point by) const { return {by.y, by.x}; }
};
struct Chain {
  std::unique_ptr<Chain> next;
};

bool scalars(int, unsigned char, char, float, long double, Ripeness, void *) { return true; }
std::string texts(const char *c, std::string_view view, const std::u16string &wide) {
  return std::string(c) + view[0] + char(wide[0]);
}
void fruit(const Fruit &fruit) {}
void lists(const std::vector<Point> &points, std::span<int> all, std::span<int, 2> two,
           std::array<int, 1> one) {}
void holders(std::optional<int> some, std::optional<int> none, const std::shared_ptr<Point> &shared,
             std::unique_ptr<int, void (*)(int *)> &owned, std::atomic<int> &atomic) {}
void lengthy(const std::string &text, const std::vector<int> &numbers, const Chain &chain) {}
int sum(int count, ...) { return count; }
int secret(int pin) { return pin; }
int fail(int code) { throw code; }

int main() {
  scalars(-7, 200, '\'', 0.1F, 1e-4000L, Ripeness::Ripe, nullptr);
  // CHECK: scalars(arg0=-7, arg1=200, arg2='\'', arg3=0.1, arg4=1e-4000, arg5=Ripe, arg6=null) = true

  texts("a \"b\"\n\033[2J\xff", std::string_view("pears", 4), u"x\U0001F350");
  // CHECK: texts(c="a \"b\"\n\x1b[2J\xff", view="pear", wide="x🍐") = "a \"b\"\n\x1b[2J\xffpx"

  const Point origin{0, 9};
  fruit({{"a name too long to be kept inline"}, Ripeness::Ripe, {1, 2}, "P7", origin});
  // CHECK: fruit(fruit={name="a name too long to be kept inline", ripeness=Ripe, at={x=1, y=2}, code="P7", origin={x=0, y=9}})

  Cart().move({3, 4});
  // CHECK: Cart::move(this=0x{{[0-9a-f]+}}, by={x=3, y=4}) = {x=4, y=3}

  int numbers[] = {5, 6};
  lists({{1, 2}}, numbers, numbers, {8});
  // CHECK: lists(points=[{x=1, y=2}], all=[5, 6], two=[5, 6], one=[8])

  std::unique_ptr<int, void (*)(int *)> owned(numbers, [](int *) {});
  std::atomic<int> atomic = 3;
  holders(1, {}, std::make_shared<Point>(origin), owned, atomic);
  // CHECK: holders(some=1, none=nullopt, shared={x=0, y=9}, owned=5, atomic=3)

  Chain chain;
  chain.next.reset(&chain);
  lengthy(std::string(300, 'x'), std::vector<int>(17), chain);
  (void)chain.next.release();
  // CHECK: lengthy(text="{{x{128}x{128}()}}"..., numbers=[{{(0, ){16}()}}... 1 more], chain={next={next={next={...}}}})
  // SHORT: lengthy(text="xxx"..., numbers=[0, 0, ... 15 more], chain={next={...}})

  sum(2, 1, 1);
  // CHECK: sum(count=2) = 2
  secret(1234);
  // CHECK: secret(){{$}}
  try {
    fail(4);
  } catch (int) {
  }
  // CHECK: fail(code=4) threw
}
