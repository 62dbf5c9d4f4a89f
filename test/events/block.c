// Blocks in C reach light functions too, outlive long jumps, and leave the program dormant again.
// RUN: %weft_cc -O2 -Wall -Wextra -Werror --weft-light=light %s -o %t && %t | FileCheck %s
// RUN: %fresh && env WEFT=trace:under=both %t under | FileCheck %s --check-prefix=DORMANT
// REQUIRES: x86_64 || aarch64

#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <weft/weft.h>

// Woven code reports long jumps, exceptions and marks while this is set.
extern uint32_t __weft_active;

static volatile int effects;
static jmp_buf landing;

__attribute__((noinline)) void light(void) { effects = 1; }
void exact(void) { effects = 2; }

void both(void *unused) {
  (void)unused;
  light();
  exact();
  light();
}

void jump(void *unused) {
  (void)unused;
  exact();
  longjmp(landing, 1);
}

static void printBlock(void) {
  weft_footprint *const footprint = weft_trace_block(both, NULL, NULL);
  for (size_t index = 0; index < footprint->function_count; ++index)
    printf("%s=%d ", weft_function_name(footprint->functions[index].function),
           (int)footprint->functions[index].calls);
  printf("%zu objects\n", footprint->object_count);
  weft_free_footprint(footprint);
}

int main(int argc, char **argv) {
  (void)argv;
  const void *const code = (const void *)light;
  char dormant[8];
  memcpy(dormant, code, sizeof dormant);

  if (argc > 1) {
    both(NULL);
  } else {
    printBlock();
    // CHECK: both=1 light=2 exact=1 0 objects
    for (volatile int round = 0; round < 3; ++round)
      if (setjmp(landing) == 0)
        weft_trace_block(jump, NULL, NULL);
    printBlock();
    // CHECK-NEXT: both=1 light=2 exact=1 0 objects
  }

  printf("armed: %d\n", memcmp(dormant, code, sizeof dormant) != 0);
  for (int round = 0; round < 10000; ++round)
    light();
  printf("armed: %d\n", memcmp(dormant, code, sizeof dormant) != 0);
  // CHECK-NEXT: armed: 1
  // CHECK-NEXT: armed: 0
  // DORMANT:      armed: 1
  // DORMANT-NEXT: armed: 0

  printf("active: %u\n", __weft_active);
  // CHECK-NEXT: active: 0
  if (setjmp(landing) == 0)
    weft_trace_block(jump, NULL, NULL);
  printBlock();
  // CHECK-NEXT: both=1 light=2 exact=1 0 objects
}
