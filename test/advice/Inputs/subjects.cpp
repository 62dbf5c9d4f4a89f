#include "subjects.h"

#include "expect.h"

namespace app {

int Counted::alive;
int runs;

Counted::Counted(int value) : value(value) { ++alive; }
Counted::Counted(Counted &&other) noexcept : value(other.value) { ++alive; }
Counted::~Counted() {
  EXPECT(self == this);
  *const_cast<Counted *volatile *>(&self) = nullptr;
  --alive;
}

int Named::id() const { return name; }
int Store::price(int count) const { return count * rate; }
int Store::tax(int amount) { return amount / 10; }
Outlet::Outlet(int discount) : discount(discount) {}
int Outlet::price(int count) const { return count * rate - discount; }

void Reader::read() { ++runs; }

// A result that advice has not named can be destroyed only if this file has its destructor.
void discard() { make(0); }

int add(int left, int right) { return ++runs, left + right; }
int divide(int top, int bottom) { return bottom != 0 ? top / bottom : throw top; }
int twice(int value) { return add(value, value); }
int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
void touch() { ++runs; }
unsigned char byte() { return 1; }
const char *label() { return "real"; }
int &pick(int &first, const int & /*second*/) { return first; }
int sum(int count, ...) { return count; }
int safe(int value) noexcept { return value; }
void stop() { exit(7); }
Counted make(int value) { return value >= 0 ? Counted(value) : throw value; }
Pinned pin(int value) { return Pinned(value); }
std::string join(std::string left, const std::string &right) { return std::move(left) + right; }
std::unique_ptr<int> pass(std::unique_ptr<int> owner) { return owner; }

} // namespace app
