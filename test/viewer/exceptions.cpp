// The filters choose exceptions' events as an aspect's pointcut does.
// RUN: %weft_cxx %s -o %t && %record %t

// Recording everything and then filtering gives what recording less does.
// RUN: for terms in 'exception:Retry' 'exception:Error+' 'exception:*&main' 'all,-exception:Retry'; do \
// RUN:   %fresh && env WEFT="trace:$terms" %t && trace-dump --bare > recorded && test -s recorded && \
// RUN:   %replay --bare -F "$terms" | diff recorded - || exit 1; \
// RUN: done
// RUN: %fresh && env WEFT=trace:-exception:Retry %t && trace-dump --bare > recorded
// RUN: %replay --bare -N exception:Retry | diff recorded - && %replay --bare -H exception:Retry | diff recorded -
// RUN: %fresh && env WEFT=trace:-attempt %t && trace-dump --bare > recorded
// RUN: %replay --bare -H attempt | diff recorded -

// RUN: %replay --bare -C exception:Fatal | FileCheck %s --check-prefix=PATH --match-full-lines
// PATH:      main() {
// PATH-NEXT:   giveUp() threw Fatal
// PATH-NEXT:   [caught] Fatal in main
// PATH-NEXT: } // main

// The library throws this one, so there is only the call that it leaves to lead to.
// RUN: %replay --bare -C 'exception:std::logic_error+' | FileCheck %s --check-prefix=LIBRARY --implicit-check-not=giveUp
// LIBRARY:      lookUp() threw std::out_of_range
// LIBRARY-NEXT: [caught] std::out_of_range in main

// An exclusion holds in all that a selected function calls.
// RUN: %replay --bare -F 'main,-exception:Retry' | FileCheck %s --check-prefix=BELOW --implicit-check-not='] Retry'
// BELOW: fail() threw Retry
// BELOW: [caught] Fatal in main

// An event is in its function even if that function's calls were not recorded.
// RUN: %fresh && env WEFT='trace:main,exception:*' %t
// RUN: trace-dump --bare -F attempt | tr -d '\n' | grep -xF '[caught] Retry in attempt'

// RUN: %replay -C exception:Fatl 2>&1 | grep "'exception:Fatl' matched nothing; nearest: .*Fatal"
// RUN: %replay --exception Fatl 2>&1 | grep "'exception:Fatl' matched nothing; nearest: .*Fatal"
// RUN: %replay -F exception:Fatal 2>&1 > /dev/null | count 0
// RUN: %report -F exception:Fatal 2>&1 | grep 'no calls are selected'
// RUN: trace-dump export --format=events -F quiet %trace 2>&1 | grep 'no exceptions, marks'
#include <string>

struct Error {};
struct Retry : Error {};
struct Fatal : Error {};

void fail() { throw Retry(); }

bool attempt() {
  try {
    fail();
    return true;
  } catch (const Retry &) {
    return false;
  }
}

void giveUp() { throw Fatal(); }

char lookUp(const std::string &text) { return text.at(9); }

void quiet() {}

int main() {
  const std::string text;
  int failures = !attempt();
  try {
    giveUp();
  } catch (const Error &) {
    ++failures;
  }
  try {
    lookUp(text);
  } catch (const std::exception &) {
    ++failures;
  }
  quiet();
  return failures - 3;
}
