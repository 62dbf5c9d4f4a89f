// A library jumps over woven callbacks, and the next call is far above or below those it left.
// UNWOVEN: interpreter.c
// EXIT: 0
// CALLS: callback 36
// CALLS: recover 36
// PARENT: callback attempt
// PARENT: recover attempt
// PARENT: after_failure attempt
// PARENT: attempt main
// ENDS: callback jump 36
// ENDS: reject jump 36
#include <stdio.h>

void interpreter_fail(void);
int interpreter_try(void (*step)(void), size_t step_bytes, void (*recover)(void),
                    size_t recover_bytes);

static volatile int sink;

__attribute__((noinline)) void reject(void) {
  interpreter_fail();
  sink++;
}

__attribute__((noinline)) void callback(void) {
  reject();
  sink++;
}

__attribute__((noinline)) void recover(void) { sink++; }

__attribute__((noinline)) void after_failure(void) { sink++; }

__attribute__((noinline)) void attempt(size_t step_bytes, size_t recover_bytes) {
  if (interpreter_try(callback, step_bytes, recover, recover_bytes))
    after_failure();
  sink++;
}

int main(void) {
  static const size_t depths[] = {0, 200, 1000, 4000, 20000, 100000};
  for (int step = 0; step < 6; step++)
    for (int recovery = 0; recovery < 6; recovery++)
      attempt(depths[step], depths[recovery]);
  printf("steps %d\n", sink);
}
