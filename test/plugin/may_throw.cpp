// Advice can throw from a function whose body cannot, even to a later caller in the same file.
// RUN: %weft_cxx -O0 -g %s -o %t && %t | FileCheck %s
// RUN: %weft_cxx -O2 %s -o %t && %t | FileCheck %s
#include <cstdio>
#include <weft/weft.h>

namespace db {
int write(int count) { return count; }
static int flush() { return 0; }
template <class T> T read(T value) { return value; }

struct Log {
  ~Log() {}
};
struct Table {
  Table() {}
  int size() const { return 1; }
  Log log;
};
} // namespace db

constexpr int folded(int value) { return value + 1; }
static_assert(folded(1) == 2);

template <class Action> void attempt(const char *pointcut, Action action) {
  weft_advice_spec spec = {};
  spec.pointcut = pointcut;
  spec.before = [](weft_call *, void *) { throw 7; };
  weft_advice *advice = weft_attach(&spec, nullptr);
  try {
    action();
  } catch (int) {
    std::printf("%s threw\n", pointcut);
  }
  weft_detach(advice);
}

int main() {
  const db::Table table;
  db::read(db::flush() + table.size());
  attempt("db::write", [] { db::write(1); });
  attempt("db::flush", [] { db::flush(); });
  attempt("db::read", [] { db::read(1); });
  attempt("db::Table::size", [&] { table.size(); });
  attempt("db::Table::Table", [] { db::Table(); });
}

// CHECK: db::write threw
// CHECK: db::flush threw
// CHECK: db::read threw
// CHECK: db::Table::size threw
// CHECK: db::Table::Table threw
