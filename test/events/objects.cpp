// A block's footprint and `trace-dump objects` agree on which objects there were.
// RUN: %weft_cxx -O2 %s -o %t && %t | FileCheck %s
// RUN: %fresh && env WEFT=trace:values=all,under=scene %t > /dev/null
// RUN: trace-dump objects --format=json | python3 -c 'import json, sys; \
// RUN:   [print(o["class"], o["calls"], "born" * o["constructed"] + "gone" * o["destroyed"]) \
// RUN:    for o in json.load(sys.stdin)["objects"]]' | FileCheck %s
// RUN: trace-dump objects -f class:shop::Cart | FileCheck %s --check-prefix=LIST
// RUN: trace-dump replay --bare --object 'Cart#2' | FileCheck %s --check-prefix=SECOND
// RUN: not trace-dump replay --object 'Cart#9' 2>&1 | grep 'no Cart#9: the trace has 2 objects'
// RUN: not trace-dump replay --object Cart 2>&1 | grep 'a name such as Cart#3'

// RUN: trace-dump replay --bare --where 'count==2' | FileCheck %s --check-prefix=WHERE
// RUN: trace-dump replay --bare --where 'result==2' --where 'count>1' | FileCheck %s --check-prefix=WHERE
// RUN: trace-dump replay --bare --exception int | FileCheck %s --check-prefix=THROWN
// RUN: not trace-dump replay --where 'cuont==2' 2>&1 | grep "no selected call has a value named 'cuont'"
// RUN: not trace-dump replay --where 'count' 2>&1 | grep -e --where:

// RUN: %record %t > /dev/null
// RUN: not trace-dump objects %trace 2>&1 | grep 'no method.s values were recorded'
// RUN: not %replay --where 'count==2' 2>&1 | grep 'needs values'

#include <stdio.h>
#include <weft/weft.h>

namespace shop {

struct Total {
  int sum = 0;
  int add(int amount) { return sum += amount; }
};

struct Cart {
  Cart() { total.sum = 0; }
  ~Cart() { total.sum = -1; }
  int add(int count) { return total.add(count); }

  Total total; // at the cart's own address
};

} // namespace shop

struct Reader {
  Reader() { reads = 0; }
  virtual ~Reader() { reads = -1; }
  virtual void read() { ++reads; }
  int reads;
};

struct Writer {
  Writer() { writes = 0; }
  virtual ~Writer() { writes = -1; }
  virtual void write() { ++writes; }
  int writes;
};

// No method of its own is woven, so only the vtable shows that the bases are one object.
struct WEFT_SKIP File : Reader, Writer {};

struct Left {
  int left = 0;
  void turnLeft() { ++left; }
};

struct Right {
  int right = 0;
  void turnRight() { ++right; }
};

template <class T> struct Both : Left, Right {
  void stop() { left = right; }
};

struct Failing {
  Failing() { throw 1; }
};

static void scene(void * /*unused*/) {
  for (int count = 1; count <= 2; ++count) {
    shop::Cart cart;
    cart.add(count);
  }
  // CHECK:      shop::Cart 3 borngone
  // CHECK-NEXT: shop::Total
  // CHECK-NEXT: shop::Cart 3 borngone

  {
    File file;
    file.read();
    file.write();
  }
  // CHECK: Reader 6 borngone

  static Both<int> both;
  both.turnRight();
  both.turnLeft();
  both.stop();
  both.turnRight();
  // CHECK-NEXT: Both<int> 4 {{$}}

  try {
    const Failing failing;
  } catch (int) {
    both.left = 0;
  }
  // CHECK-NEXT: Failing 1 borngone
  // CHECK-NOT:  {{.+}}
}

// LIST:      Cart#1  shop::Cart at [[ADDRESS:0x[0-9a-f]+]], constructed {{.*}}s, destroyed {{.*}}s
// LIST-NEXT:   1  shop::Cart::Cart
// LIST-NEXT:   1  shop::Cart::add
// LIST-NEXT:   1  shop::Cart::~Cart
// LIST-NEXT: Cart#2  shop::Cart at [[ADDRESS]],
// LIST-NOT:  #

// SECOND:      scene({{.*}}) {
// SECOND-NEXT:   shop::Cart::Cart(
// SECOND-NEXT:     shop::Total::Total(
// SECOND-NEXT:   }
// SECOND-NEXT:   shop::Cart::add({{.*}}count=2) {
// SECOND-NEXT:     shop::Total::add(
// SECOND-NEXT:   } = 2
// SECOND-NEXT:   shop::Cart::~Cart(
// SECOND-NEXT: } // scene

// WHERE:      scene({{.*}}) {
// WHERE-NEXT:   shop::Cart::add({{.*}}count=2) {
// WHERE-NEXT:     shop::Total::add(
// WHERE-NEXT:   } = 2
// WHERE-NEXT: } // scene

// THROWN:      scene({{.*}}) {
// THROWN-NEXT:   Failing::Failing({{.*}}) threw int
// THROWN-NEXT:   [caught] int in scene
// THROWN-NEXT: } // scene

int main() {
  weft_footprint *const footprint = weft_trace_block(scene, nullptr, nullptr);
  for (size_t index = 0; index < footprint->object_count; ++index) {
    const weft_object &object = footprint->objects[index];
    printf("%s %d %s%s\n", object.class_name, static_cast<int>(object.calls),
           object.constructed ? "born" : "", object.destroyed ? "gone" : "");
  }
  weft_free_footprint(footprint);
}
