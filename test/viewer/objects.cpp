// `objects` takes the filters too. They choose the calls that count, and no object changes its name.
// RUN: %weft_cxx %s -o %t && %fresh && env WEFT=trace:values=all %t
// RUN: trace-dump objects -F checkOut | FileCheck %s --implicit-check-not='#'
// RUN: trace-dump objects -N 'class:Cart' 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not='#'

// CHECK:      Cart#2 Cart at
// CHECK-NEXT:   2 Cart::add
// CHECK-NOT:  Cart
// NONE:       no calls are selected

struct Cart {
  Cart() { items = 0; }
  void add() { ++items; }
  int items;
};

void checkOut(Cart &cart) { cart.add(), cart.add(); }

int main() {
  for (int customer = 1; customer <= 3; ++customer) {
    Cart cart;
    cart.add();
    if (customer == 2)
      checkOut(cart);
  }
}
