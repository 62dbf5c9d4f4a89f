// Clang would replace an empty destructor with its base's before any pass could see it.
// RUN: %weft_cxx -O2 %s -o %t && %record %t && %replay --bare --no-fold | FileCheck %s

static volatile int sink;

struct Base {
  ~Base() { sink = 1; }
};

struct Derived : Base {
  ~Derived() {}
};

int main() { const Derived object; }

// CHECK:      main() {
// CHECK-NEXT:   Derived::~Derived() {
// CHECK-NEXT:     Base::~Base()
// CHECK-NEXT:   }
