// Each step of an exception's way is in the replay, with either C++ library.
// RUN: %weft_cxx -O0 -g %s -o %t && %record %t && %replay --bare | FileCheck %s
// RUN: %replay --bare | FileCheck %s --check-prefix=PLACE
// RUN: trace-dump export --format=jsonl %trace | FileCheck %s --check-prefix=JSONL
// RUN: trace-dump export --format=events %trace | FileCheck %s --check-prefix=EVENTS
// RUN: %report | FileCheck %s --check-prefix=REPORT
// RUN: %weft_cxx -O2 %libcxx %s -o %t.llvm && %record %t.llvm && %replay --bare | FileCheck %s
// RUN: %weft_cxx -O2 --weft-light -static-libstdc++ %s -o %t.light && %record %t.light
// RUN: %replay --bare | FileCheck %s

// RUN: %fresh && env 'WEFT=trace:exception:std::logic_error+' %t && trace-dump --bare > chosen
// RUN: FileCheck %s --check-prefix=CHOSEN --match-full-lines < chosen
// RUN: %fresh && env 'WEFT=trace:fail,exception:int' %t && trace-dump --bare > mixed
// RUN: FileCheck %s --check-prefix=MIXED --implicit-check-not=clean-up < mixed
// RUN: env WEFT=log:values=all %t 2>&1 | FileCheck %s --check-prefix=LOG

#include <exception>
#include <initializer_list>
#include <pthread.h>
#include <stdexcept>
#include <unwind.h>
#include <weft/annotations.h>

#define KEEP __attribute__((noinline))

volatile int effects;

struct Guard {
  KEEP ~Guard() { effects = 1; }
};

KEEP void fail() {
  // PLACE: fail() threw std::runtime_error at exceptions.cpp:[[@LINE+1]]
  throw std::runtime_error("secret");
}

KEEP void guarded() {
  const Guard guard;
  fail();
}

KEEP void passOn() {
  try {
    guarded();
  } catch (...) {
    // PLACE: [rethrown] std::runtime_error in passOn at exceptions.cpp:[[@LINE+1]]
    throw;
  }
}

// CHECK:      passOn() {
// CHECK-NEXT:   guarded() {
// CHECK-NEXT:     fail() threw std::runtime_error{{$| at}}
// CHECK-NEXT:     [clean-up] std::runtime_error in guarded
// CHECK-NEXT:     Guard::~Guard()
// CHECK-NEXT:   } threw std::runtime_error // guarded
// CHECK-NEXT:   [caught] std::runtime_error in passOn
// CHECK-NEXT:   [rethrown] std::runtime_error in passOn
// CHECK-NEXT: } threw std::runtime_error // passOn
// CHECK-NEXT: [caught] std::runtime_error in main

// LOG:      fail() {
// LOG-NEXT:   [thrown] std::runtime_error("secret") in fail at exceptions.cpp
// LOG-NEXT: } threw std::runtime_error("secret") // fail
// LOG-NEXT: [clean-up] std::runtime_error("secret") in guarded

// JSONL-NOT: "event"
// JSONL:     "name": "fail", {{.*}}"exit": "throw", "exception": {"type": "std::runtime_error"}}
// JSONL-NOT: "event"
// EVENTS:      "depth": 4, {{.*}}"event": "thrown", "exception": {"type": "std::runtime_error"}, "function": "fail", "file": "{{.*}}exceptions.cpp", "line": {{[0-9]+}}}
// EVENTS-NEXT: "event": "unwound", {{.*}}"function": "fail"}
// EVENTS-NEXT: "event": "clean-up", {{.*}}"function": "guarded"}
// REPORT: fail [3 threw]

// The guard is outside the try block, so it is no clean-up for an exception that is caught.
KEEP void catchInside() {
  const Guard guard;
  try {
    fail();
  } catch (const std::exception &) {
    effects = 2;
  }
}

// CHECK-NEXT: catchInside() {
// CHECK-NEXT:   fail() threw
// CHECK-NEXT:   [caught] std::runtime_error in catchInside
// CHECK-NEXT:   Guard::~Guard()
// CHECK-NEXT: }

KEEP void missInside() {
  const Guard guard;
  try {
    fail();
  } catch (int) {
    effects = 3;
  }
}

// CHECK-NEXT: missInside() {
// CHECK-NEXT:   fail() threw
// CHECK-NEXT:   [clean-up] std::runtime_error in missInside
// CHECK:      [caught] std::runtime_error in main

KEEP WEFT_SKIP void unwoven() { throw std::out_of_range("far"); }

KEEP void callUnwoven() {
  unwoven();
  effects = 4;
}

std::exception_ptr kept;

KEEP void rethrowKept() { std::rethrow_exception(kept); }

// CHECK-NEXT: callUnwoven() threw std::out_of_range
// CHECK-NEXT: [caught] std::out_of_range in main
// CHECK-NEXT: rethrowKept() {
// CHECK-NEXT:   [rethrown] std::out_of_range in rethrowKept
// CHECK:      } threw std::out_of_range // rethrowKept
// CHECK-NEXT: [caught] std::out_of_range in main

// CHOSEN-NOT:  {{.+}}
// CHOSEN:      [caught] std::out_of_range in main at {{.*}}
// CHOSEN-NEXT: [rethrown] std::out_of_range in rethrowKept at {{.*}}
// CHOSEN-NEXT: [clean-up] std::out_of_range in rethrowKept
// CHOSEN-NEXT: [caught] std::out_of_range in main at {{.*}}
// CHOSEN-NOT:  {{.+}}

KEEP void raiseForeign() {
  static _Unwind_Exception foreign{.exception_class = 0x4f54484552000000};
  _Unwind_RaiseException(&foreign);
  effects = 5;
}

KEEP void passOnForeign() {
  try {
    raiseForeign();
  } catch (...) {
    throw;
  }
}

// CHECK-NEXT: passOnForeign() {
// CHECK-NEXT:   raiseForeign() threw <foreign exception>
// CHECK-NEXT:   [caught] <foreign exception> in passOnForeign
// CHECK-NEXT: } threw <foreign exception>
// CHECK-NEXT: [caught] <foreign exception> in main

// CHECK-NEXT: [thrown] int in main
// CHECK-NEXT: [caught] int in main

// MIXED:      fail() threw std::runtime_error at {{.*}} x 3
// MIXED-NEXT: [thrown] int in main
// MIXED-NEXT: [caught] int in main

// The end of a thread unwinds too, but is no exception.
KEEP void *quit(void * /*unused*/) {
  const Guard guard;
  pthread_exit(nullptr);
}

// CHECK-NOT: {{\[}}

int main() {
  for (void (*const step)() : {passOn, catchInside, missInside, callUnwoven, rethrowKept}) {
    try {
      step();
    } catch (const std::exception &) {
      kept = std::current_exception();
    }
  }
  try {
    passOnForeign();
  } catch (...) {
    effects = 6;
  }
  try {
    throw 7;
  } catch (int) {
    effects = 7;
  }
#ifdef __GLIBCXX__
  pthread_t thread;
  pthread_create(&thread, nullptr, quit, nullptr);
  pthread_join(thread, nullptr);
#endif
}
