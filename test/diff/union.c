// An address is no difference even when a union shows it as a number, but the union's numbers are.
// RUN: %fresh
// RUN: %weft_cc %s -o program
// RUN: env WEFT=trace:values=take,dir=a ./program
// RUN: env WEFT=trace:values=take,dir=b ./program moved
// RUN: env WEFT=trace:values=take,dir=c ./program moved changed
// RUN: trace-dump diff a b
// RUN: not trace-dump diff b c | FileCheck %s
// CHECK: - {{.*}}real=1.5
// CHECK: + {{.*}}real=2.5
union Value {
  double real;
  long whole;
  int small;
  void *pointer;
};

static void take(union Value value) { (void)value; }

int main(int argc, char **argv) {
  take((union Value){.pointer = argv + (argc > 1)});
  take((union Value){.real = argc > 2 ? 2.5 : 1.5});
}
