// Null, dangling, unterminated, uninitialised and half-constructed arguments do no harm, and the
// sanitizers have nothing to say about reading them.
// DEFINE: %{run} = rm -rf %t.trace && mkdir %t.trace && env WEFT=trace:dir=%t.trace,values=all %t \
// DEFINE:   && %replay --bare | FileCheck %s
// RUN: %weft_cxx -std=c++17 -O1 -w %s -o %t && %{run}
// RUN: %weft_cxx -std=c++17 -O1 -w -fsanitize=address %s -o %t && %{run}
// RUN: %if llvm22 %{ %weft_cxx -std=c++17 -w -fsanitize=address %libcxx %s -o %t && %{run} %}
#include <cerrno>
#include <cstring>
#include <memory>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

struct Order {
  std::string name;
  std::vector<std::string> items;
  std::unique_ptr<Order> next;
  const char *note;
};

void text(const char *text) {}
void view(std::string_view view) {}
void order(const Order &order) {}
void number(const long &number) {}

struct Shape {
  virtual ~Shape() = default;
  void poke() {}
};

struct HalfMade {
  HalfMade() : first((order(later), 1)) {}
  int first;
  Order later{};
};

int main() {
  const long pageBytes = sysconf(_SC_PAGESIZE);
  char *page = static_cast<char *>(
      mmap(nullptr, 2 * pageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char *const guard = page + pageBytes;
  mprotect(guard, pageBytes, PROT_NONE);
  errno = EDOM;

  text(nullptr);
  // CHECK: text(text=null)
  text(guard);
  // CHECK: text(text=<unreadable 0x{{[0-9a-f]+}}>)
  text(reinterpret_cast<const char *>(-1));
  // CHECK: text(text=<unreadable 0xffffffffffffffff>)
  std::memset(guard - 3, 'x', 3);
  text(guard - 3);
  // CHECK: text(text="xxx"...)
  view({guard - 2, 100});
  // CHECK: view(view="xx"...)
  number(*reinterpret_cast<long *>(guard - 4));
  // CHECK: number(number={...})

  char *const freed = strdup("freed");
  free(freed);
  text(freed);
  char *const unterminated = static_cast<char *>(std::memset(malloc(4), 'y', 4));
  text(unterminated);
  // CHECK: text(text="yyyy
  free(unterminated);

  // Every byte pattern makes an Order of wild pointers and lengths.
  for (int fill = 0; fill < 256; ++fill)
    order(*static_cast<Order *>(std::memset(guard - sizeof(Order), fill, sizeof(Order))));
  // CHECK: order(order={name="", items=[], next=null, note=null})
  // CHECK: order(order={name=<unreadable 0xffffffffffffffff>, items=[], next=<unreadable

  reinterpret_cast<Shape *>(guard - sizeof(Shape))->poke();
  reinterpret_cast<Shape *>(guard)->poke();
  // CHECK: Shape::poke(this=0x
  const HalfMade halfMade;

  munmap(page, 2 * pageBytes);
  order(*reinterpret_cast<Order *>(page));
  // CHECK: order(order=<unreadable 0x{{[0-9a-f]+}}>)
  return errno == EDOM ? 0 : 1;
  // CHECK: } = 0
}
