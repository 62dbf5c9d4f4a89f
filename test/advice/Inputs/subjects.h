// Functions to advise. They are in a file of their own so that GCC can compile the advice.
#pragma once

#include <memory>
#include <string>

namespace app {

struct Counted {
  explicit Counted(int value);
  Counted(Counted &&other) noexcept;
  ~Counted();

  static int alive;
  int value;
  Counted *self = this; // shows a copy of the bytes, and a second destruction
};

struct Pinned {
  explicit Pinned(int value) : value(value) {}
  Pinned(Pinned &&) = delete;
  int value;
};

struct Named {
  virtual ~Named() = default;
  virtual int id() const;
  int name = 1;
};

struct Store {
  virtual ~Store() = default;
  virtual int price(int count) const;
  static int tax(int amount);
  int rate = 10;
};

struct Outlet : Named, Store {
  explicit Outlet(int discount);
  int price(int count) const override;
  int discount;
};

struct Shared {
  int users = 0;
};

struct Reader : virtual Shared {
  void read();
};

struct Buffered : Reader {
  char buffer[64] = {};
};

extern int runs;

int add(int left, int right);
int divide(int top, int bottom); // throws int
int twice(int value);            // calls add
int factorial(int n);
void touch();
unsigned char byte();
const char *label();
int &pick(int &first, const int &second);
int sum(int count, ...);
int safe(int value) noexcept;
[[noreturn]] void stop();
Counted make(int value);
Pinned pin(int value);
std::string join(std::string left, const std::string &right);
std::unique_ptr<int> pass(std::unique_ptr<int> owner);

} // namespace app
