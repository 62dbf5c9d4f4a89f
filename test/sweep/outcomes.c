// Each function fails in its own way, each path once, and every outcome is told from the others.
// RUN: %fresh
// RUN: %weft_cc -O2 -g --weft-calls=group:alloc,group:io %s -o program
// RUN: not weft sweep --fail group:alloc,group:io --timeout 3 --format=json ./program > json
// RUN: python3 %S/Inputs/runs.py --repeat < json | FileCheck %s

// RUN: not weft sweep --fail malloc --under copy --each call -j 1 ./program | FileCheck %s --check-prefix=CALLS
// CALLS:      crashed  malloc in copy, {{.*}}outcomes.c:[[#]] (4 runs): died of SIGSEGV
// CALLS-NEXT:          WEFT='inject:malloc,return=null,errno=ENOMEM,under=copy,nth=1' ./program
// CALLS:      4 runs: 4 crashed
// CALLS-NEXT: Every allocation was within reach

// A second try gets past one fault, but not past one that persists.
// RUN: weft sweep --fail calloc ./program | grep '^passed .*calloc in retry'
// RUN: weft sweep --fail calloc --persist ./program | grep '^failed .*calloc in retry'

// The program's own functions fail by their result's type, or as --with says.
// RUN: weft sweep --fail save,insist ./program | FileCheck %s --check-prefix=OWN
// OWN: failed   save in main
// OWN: No way is known to fail insist
// RUN: weft sweep --fail save --with return=true ./program | grep '^1 run: 1 passed'

// RUN: %weft_cc -g -fsanitize=address --weft-calls=group:alloc %s -o checked
// RUN: not weft sweep --fail malloc,strdup sh -c './checked 2>/dev/null' | FileCheck %s --check-prefix=ASAN
// ASAN: crashed  malloc in copy, {{.*}}: AddressSanitizer: SEGV
// ASAN: leaked   strdup in pair, {{.*}}: AddressSanitizer: 2 byte(s) leaked
// ASAN: allocations could not be reached
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Three turns of a loop are one path, even if the loop is unrolled.
// CHECK:      crashed malloc copy {{.*}}outcomes.c:[[#@LINE+3]] WEFT='inject:malloc,return=null,errno=ENOMEM,nth=1' ./program
// CHECK-NEXT: crashed malloc copy {{.*}}outcomes.c:[[#@LINE+2]] {{.*}},nth=4'
static void copy(void) {
  volatile char *text = malloc(1);
  *text = 0;
  free((void *)text);
}

// CHECK-NEXT: failed strdup pair {{.*}}outcomes.c:[[#@LINE+3]]
// CHECK-NEXT: failed strdup pair {{.*}}outcomes.c:[[#@LINE+3]]
static bool pair(void) {
  char *first = strdup("a");
  char *second = first ? strdup("b") : NULL;
  if (!second)
    return false; // NOLINT(clang-analyzer-unix.Malloc): the leak is meant.
  free(first);
  free(second);
  return true;
}

// CHECK-NEXT: passed calloc retry {{.*}}outcomes.c:[[#@LINE+2]]
static void *retry(void) {
  void *memory = calloc(1, 1);
  return memory ? memory : calloc(1, 1);
}

// CHECK-NEXT: hung realloc insist
static void insist(void *memory) {
  void *larger = realloc(memory, 2);
  while (!larger)
    pause();
  free(larger);
}

// CHECK-NEXT: failed fopen save {{.*}} WEFT='inject:fopen,return=null,errno=EIO,nth=1'
// CHECK-NEXT: passed fwrite save {{.*}} WEFT='inject:fwrite,return=0,errno=EIO,nth=1'
// CHECK-NEXT: failed fclose save {{.*}} WEFT='inject:fclose,return=EOF,errno=EIO,nth=1'
// The C library allocates the stream and its buffer.
// CHECK-NEXT: unreached: 2
static bool save(void) {
  FILE *file = fopen("/dev/null", "w");
  if (!file)
    return false;
  fwrite("text", 1, 4, file);
  return fclose(file) == 0;
}

int main(void) {
  for (int turn = 0; turn < 3; ++turn)
    copy();
  copy();
  void *memory = pair() ? retry() : NULL;
  if (!memory)
    return 1;
  insist(memory);
  return save() ? 0 : 1;
}
