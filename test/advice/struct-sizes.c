// Programs that were compiled with an earlier or a later header pass structs of another size.
// RUN: %weft_cc -O1 %s -o %t && %t | FileCheck %s
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <weft/weft.h>

static int calls;

static void count(weft_call *call, void *data) { ++calls; }
__attribute__((noinline)) void step(void) { __asm__ volatile(""); }

static int callsWith(const weft_advice_spec *spec, size_t size) {
  weft_error error;
  weft_advice *const advice = weft_attach_sized(spec, size, &error);
  if (!advice)
    puts(error.message);
  calls = 0;
  step();
  weft_detach(advice);
  return calls;
}

int main(void) {
  // What lies after an earlier struct is not read.
  weft_advice_spec earlier = {.pointcut = "step", .before = count};
  const size_t earlierSize = offsetof(weft_advice_spec, under);
  memset((char *)&earlier + earlierSize, 0xff, sizeof earlier - earlierSize);
  assert(callsWith(&earlier, earlierSize) == 1);

  struct {
    weft_advice_spec spec;
    void *added;
  } later = {{.pointcut = "step", .before = count}};
  assert(callsWith(&later.spec, sizeof later) == 1);
  later.added = &later;
  assert(callsWith(&later.spec, sizeof later) == 0);
  // CHECK: the advice uses a field of a later version of Weft
  assert(callsWith(NULL, sizeof later) == 0);
  // CHECK-NEXT: the advice is null
}
