// A program with a little of everything that the views show.
#include <unistd.h>

namespace shop {

struct AVeryLongNameForATag {};
template <class T> struct Box {
  static int size() { return 1; }
};

struct Db {
  static bool write(int amount) {
    if (amount == 3)
      usleep(200'000);
    return true;
  }
};

int price(int count) { return 30 * count; }
int price(double weight) { return price(static_cast<int>(weight)); }

void order(int count) { Db::write(count), price(count); }

void fail() { throw 1; }

int factorial(int number) { return number < 2 ? 1 : number * factorial(number - 1); }

const char *label(const char *text) { return text; }

} // namespace shop

int main() {
  for (int count = 1; count <= 4; ++count)
    shop::order(count);
  for (int round = 0; round < 20'000; ++round)
    shop::Box<shop::AVeryLongNameForATag>::size();
  try {
    shop::fail();
  } catch (int) {
    shop::price(2.5);
  }
  shop::factorial(3);
  shop::label("a \"b\"\x1b[31m\xff");
}
