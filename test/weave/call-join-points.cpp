// Direct calls into unwoven libraries are join points: plain, variadic, and within a try block.
// RUN: %weft_cxx -O0 --weft-calls=snprintf,qsort,strlen,sqrt %s -o %t && %record %t
// RUN: %replay --bare --no-fold | FileCheck %s
// RUN: %weft_cxx -O2 --weft-calls=snprintf,qsort,strlen,sqrt %s -o %t && %t && %record %t
// RUN: %replay --bare --no-fold | FileCheck %s

#include <cmath>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int refuse(const void *, const void *) { throw 1; }

int main() {
  char text[32];
  snprintf(text, sizeof text, "%d %.1f %s %.1Lf", 1, 2.5, "three", 4.5L);
  try {
    qsort(text, 2, 1, refuse);
  } catch (int) {
    return strcmp(text, "1 2.5 three 4.5") != 0 || strlen(text) != 15 || std::sqrt(text[1]) < 5;
  }
  return 1;
}

// CHECK:      main() {
// CHECK-NEXT:   snprintf()
// CHECK-NEXT:   qsort() {
// CHECK-NEXT:     refuse(){{.*}}threw
// CHECK-NEXT:   }{{.*}}threw
// CHECK-NEXT:   [caught] int in main
// CHECK-NEXT:   strlen()
// CHECK-NEXT:   sqrt()
