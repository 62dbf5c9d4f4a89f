// A small program with nested inlining, a cold path, twins for the linker to fold, code for it to
// drop, and a thunk.
extern "C" int printf(const char *format, ...);

#define INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))

volatile int sink;

namespace shop {

INLINE int tax(int price) {
  sink = price;
  return price * 21 / 100;
}

template <class T> static INLINE T gross(T price) {
  sink = 1;
  return price + tax(price);
}

struct Priced {
  virtual int price() const { return 1; }
};
struct Named {
  virtual int letters() const { return 2; }
};

struct Cart : Priced, Named {
  int add(int count);
  int letters() const override;
  int total = 0;
};

__attribute__((cold)) NOINLINE void complain(int count) { printf("too many: %d\n", count); }

NOINLINE int Cart::add(int count) {
  for (int item = 0; item < count; ++item) {
    total += gross(item);
    if (total > 1000000) {
      complain(tax(count));
      complain(total);
      total = sink;
    }
  }
  return total;
}

NOINLINE int Cart::letters() const { return printf("%d\n", total) + 1; }

NOINLINE int first(int price) { return gross(price) * 3; }
NOINLINE int second(int price) { return gross(price) * 3; }

int neverCalled(int price) { return gross(price) + gross(sink); }

} // namespace shop

int main(int argc, char **) {
  shop::Cart cart;
  shop::Named *volatile named = &cart;
  sink = cart.add(argc * 300) + shop::first(argc) + shop::second(argc + 1) + named->letters();
}
