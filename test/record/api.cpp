// A program starts, rescopes, snapshots and stops its own trace, with no WEFT.
// RUN: %fresh
// RUN: %weft_cxx %s --weft-scope='before,during,other,after' -o program && ./program | FileCheck %s
// RUN: trace-dump replay --bare out/*.snapshot-1.weft | FileCheck %s --check-prefix=SNAPSHOT
// RUN: trace-dump replay --bare out | FileCheck %s --check-prefix=WHOLE

// CHECK:      there is no trace to take a snapshot of
// CHECK-NEXT: {{.*}}/out/program.[[#]].snapshot-1.weft
// CHECK-NEXT: 'othr' matched nothing; nearest: other
// CHECK-NEXT: ring= was fixed when this process's trace began, with 'during,ring=1M,dir=out'
// CHECK-NEXT: tracing 1 0

// SNAPSHOT-NOT: ()
// SNAPSHOT:     during(){{$}}
// SNAPSHOT-NOT: ()

// WHOLE-NOT:  ()
// WHOLE:      during() x 2
// WHOLE-NEXT: other(){{$}}
// WHOLE-NOT:  ()
#include <weft/trace.hpp>

#include <cstdio>

void before() {}
void during() {}
void other() {}
void after() {}

template <class Action> void printError(Action action) {
  try {
    action();
  } catch (const weft::Error &error) {
    std::puts(error.what());
  }
}

int main() {
  before();
  printError(weft::snapshot);
  weft::startTrace("during,ring=1M,dir=out");
  during();
  other();
  std::puts(weft::snapshot().c_str());
  printError([] { weft::startTrace("othr"); });
  printError([] { weft::startTrace("ring=2M"); });
  during();
  weft::startTrace("other");
  during();
  other();
  const bool wasTracing = weft::isTracing();
  weft::stopTrace();
  other();
  after();
  std::printf("tracing %d %d\n", wasTracing, weft::isTracing());
}
