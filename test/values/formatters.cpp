// A user's formatter shows its type wherever that appears, even if another compiler built it.
// RUN: %weft_cxx -std=c++17 -c %s -o %t.o
// DEFINE: %{run} = %weft_cxx %t.o %t.formatters.o -o %t && rm -rf %t.trace && mkdir %t.trace \
// DEFINE:   && env WEFT=trace:dir=%t.trace,values=all,max-text=8 %t \
// DEFINE:   && %replay --bare | FileCheck %s --implicit-check-not=centsOf
// RUN: %weft_cxx -std=c++17 -DFORMATTERS -c %s -o %t.formatters.o && %{run}
// RUN: g++ -std=c++17 -I%root/include -fPIC -DFORMATTERS -c %s -o %t.formatters.o && %{run}

namespace shop {
struct Money {
  long cents;
};
template <class T> struct Box {
  T held;
};
} // namespace shop

// The same name and size, in another scope.
struct Money {
  long cents;
};

long centsOf(const shop::Money &money);
void withFormatters(void (*run)());

#ifdef FORMATTERS
#include <weft/formatter.hpp>

void withFormatters(void (*run)()) {
  const weft::Formatter<shop::Money> money([](const shop::Money &money) {
    if (money.cents < 0)
      throw money.cents;
    return "$" + std::to_string(centsOf(money)) + "\n";
  });
  const weft::Formatter<shop::Box<unsigned long>> box([](const auto &) { return "a box"; });
  run();
}
#else
struct Bill {
  shop::Money total;
};

long centsOf(const shop::Money &money) { return money.cents; }
shop::Money pay(const Bill &bill, Money other) { return bill.total; }
void pack(shop::Box<unsigned long> known, shop::Box<long> unknown) {}

int main() {
  withFormatters([] {
    pay({{5}}, {6});
    // CHECK: pay(bill={total=$5\n}, other={cents=6}) = $5\n
    pay({{123456789}}, {});
    // CHECK: = $1234567...
    pay({{-1}}, {});
    // CHECK: = <threw>
    pack({1}, {2});
    // CHECK: pack(known=a box, unknown={held=2})
  });
  pay({{5}}, {6});
  // CHECK: = {cents=5}
}
#endif
