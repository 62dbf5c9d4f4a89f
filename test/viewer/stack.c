// After a crash, `stack` shows every thread's open calls, with arguments from long before.
// RUN: %fresh && %weft_cc %s -o program -pthread
// RUN: not --crash env WEFT=trace:values=all ./program
// RUN: trace-dump stack -n 4 2>&1 | FileCheck %s --implicit-check-not=trace-dump:

// CHECK:      program.[[#PID:]].weft: unfinished
// CHECK:      thread [[#PID]] (program) of process [[#PID]] (program), last seen at
// CHECK-NEXT: open calls, innermost first:
// CHECK-NEXT: #0 crash(code=7) at {{.*}}stack.c:[[#@LINE+22]]
// CHECK-NEXT: #1 serve(port=80) at
// CHECK-NEXT: #2 main() at
// CHECK-NEXT: last calls:
// CHECK-NEXT: step(number=399997)
// CHECK-NEXT: step(number=399998)
// CHECK-NEXT: step(number=399999)
// CHECK-NEXT: crash(code=7) {
// CHECK:      #0 idle(
// CHECK:      #1 worker(

// Replay puts the threads on one time line.
// RUN: trace-dump replay -N step | FileCheck %s --check-prefix=ORDER
// ORDER:      | main() {
// ORDER:      | worker(
// ORDER:      |   serve(port=80) {
// ORDER-NEXT: |     crash(code=7) still open

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

void crash(int code) { abort(); }

static pthread_barrier_t started;

void step(int number) {}

void idle(void) {
  pthread_barrier_wait(&started);
  pause();
}

void *worker(void *unused) {
  idle();
  return NULL;
}

void serve(int port) {
  for (int number = 0; number < 400000; ++number)
    step(number);
  crash(7);
}

int main(void) {
  pthread_t thread;
  pthread_barrier_init(&started, NULL, 2);
  pthread_create(&thread, NULL, worker, NULL);
  pthread_barrier_wait(&started);
  for (int number = 0; number < 100000; ++number)
    step(number);
  serve(80);
}
