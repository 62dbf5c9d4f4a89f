// The report names tiny hot functions, and the option that it prints does drop them.
// RUN: %fresh && %weft_cc -O2 %s -o program
// A busy machine may make one call slow, and the function is then spared.
// RUN: for try in $(seq 50); do env WEFT=trace:-other ./program && trace-dump report > report && \
// RUN:   rm *.weft && FileCheck %s < report && break; done; FileCheck %s < report
// RUN: sh -c "$(tail -1 report) ./program"
// RUN: trace-dump replay --bare | tr -d '\n' | grep -xF 'main() {  work()} // main'

// CHECK:      99% of the calls are to tiny functions
// CHECK-NEXT: WEFT=trace:-other,-tiny

static volatile int sink;

static void tiny(void) { sink = 1; }

void work(void) {
  for (int round = 0; round < 100000; ++round)
    tiny();
}

void other(void) {}

int main(void) {
  work();
  other();
}
