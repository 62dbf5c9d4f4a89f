// No two arguments of a call, or fields of a class, have one name.
// RUN: %weft_cxx -std=c++17 %s -o %t && rm -rf %t.trace && mkdir %t.trace
// RUN: env WEFT=trace:dir=%t.trace,values=all %t && %replay --bare | FileCheck %s

// RUN: %replay --bare --where result==1 | FileCheck %s --check-prefix=PARAMETER --implicit-check-not=result=2
// RUN: %replay --bare --where return==1 | FileCheck %s --check-prefix=RESULT --implicit-check-not=result=1
// PARAMETER: other(result=1) = 2
// RESULT: other(result=2) = 1

template <int Index> struct Leaf {
  int value = Index;
};
struct Base {
  int x = 1;
};
struct Tree : Leaf<0>, Leaf<1>, Leaf<2>, Base {
  int x = 2;
};

template <class... Types> void pack(int first, Types... rest) {}
void clash(int, int arg0) {}
void fields(const Tree &tree) {}
void device(volatile char *port) {}
int other(int result) { return 3 - result; }

int main() {
  pack(1, 2);
  // CHECK: (first=1, rest0=2)
  pack(1, 2, 'c');
  // CHECK: (first=1, rest0=2, rest1='c')
  clash(1, 2);
  // CHECK: clash(arg00=1, arg01=2)
  fields({});
  // CHECK: fields(tree={value=0, Leaf::value0=1, Leaf::value1=2, Base::x=1, x=2})
  char port[] = "text";
  device(port);
  // CHECK: device(port=0x
  other(1);
  other(2);
}
