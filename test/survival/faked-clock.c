// A program that freezes its own clock_gettime, as tests do, still gets true times.
// RUN: %weft_cc -O2 -rdynamic %s -o %t && %record %t
// RUN: %report --format=json | FileCheck %s

// CHECK: "name": "nap", {{.*}}"total_ns": {{([2-9][0-9]{7}|[0-9]{9,11}),}}

#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
  *time = (struct timespec){.tv_sec = 1};
  return 0;
}

__attribute__((noinline)) void nap(void) { usleep(25000); }

int main(void) {
  nap();
  return 0;
}
