// The public API is enough to follow a thread's open calls as `log` does: through a signal handler that
// interrupts the advice, long jumps, fibers and marks.
// RUN: %weft_cc -O1 --weft-scope='app_*' %s -o %t && %t | FileCheck %s --match-full-lines
#include <assert.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <weft/weft.h>

static uint64_t positions[16], switchedAt;
static int depth;
static jmp_buf landing;
static ucontext_t home, fiber;
static weft_advice *advice;

static void before(weft_call *call, void *data) {
  const char *const name = weft_function_name(weft_call_function(call));
  printf("%d %s\n", depth, name);
  positions[depth++] = weft_call_position(call);
  if (strcmp(name, "app_interrupted") == 0)
    raise(SIGUSR1);
}

static void after(weft_call *call, void *data) {
  --depth;
  assert(positions[depth] == weft_call_position(call));
}

static void note(const weft_note *note, void *data) {
  static const char *const kinds[] = {[WEFT_MARK] = "mark",
                                      [WEFT_COUNTER] = "counter",
                                      [WEFT_SPAN_BEGIN] = "begin",
                                      [WEFT_SPAN_END] = "end"};
  printf("%d %s %s %g\n", depth, kinds[note->kind], note->name, note->value);
  errno = EDOM;
}

static void stackChanged(const weft_stack_change *change, void *data) {
  if (change->step == WEFT_LANDED) {
    while (depth > 0 && (int64_t)(positions[depth - 1] - change->position) <= 0)
      --depth;
  } else if (change->step == WEFT_SWITCHING_AWAY) {
    puts("away");
    switchedAt = switchedAt ? switchedAt : change->position;
  } else {
    puts(change->position == switchedAt ? "back" : "elsewhere");
  }
}

void app_handler(int number) {}
void app_interrupted(void) {}
void app_fail(void) { longjmp(landing, 1); }
void app_try(void) { app_fail(); }
void app_fiber(void) { swapcontext(&fiber, &home); }
void app_detach(void) { weft_detach(advice); }

void app_main(void) {
  // CHECK: 0 app_main
  app_interrupted();
  // CHECK-NEXT: 1 app_interrupted
  // CHECK-NEXT: 2 app_handler
  if (!setjmp(landing))
    app_try();
  // CHECK-NEXT: 1 app_try
  // CHECK-NEXT: 2 app_fail
  errno = 0;
  weft_mark("landed");
  assert(errno == 0);
  weft_counter("queue", 3);
  weft_begin_span("load");
  weft_end_span("load");
  // CHECK-NEXT: 1 mark landed 0
  // CHECK-NEXT: 1 counter queue 3
  // CHECK-NEXT: 1 begin load 0
  // CHECK-NEXT: 1 end load 0
}

int main(void) {
  signal(SIGUSR1, app_handler);
  weft_advice_spec spec = {.pointcut = "app_*,-app_fiber",
                           .before = before,
                           .after = after,
                           .flags = WEFT_REENTRANT,
                           .note = note,
                           .stack_changed = stackChanged};
  advice = weft_attach(&spec, NULL);
  app_main();

  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, app_fiber, 0);
  swapcontext(&home, &fiber);
  // CHECK-NEXT: away
  // CHECK-NEXT: away
  // CHECK-NEXT: back

  app_detach();
  assert(depth == 0);
  // CHECK-NEXT: 0 app_detach

  advice = weft_attach(
      &(weft_advice_spec){.pointcut = "none", .flags = WEFT_ALLOW_UNMATCHED, .note = note}, NULL);
  weft_mark("alone");
  weft_detach(advice);
  weft_mark("unseen");
  // CHECK-NEXT: 0 mark alone 0

  weft_error error;
  spec.release = (void (*)(void *))puts;
  assert(!weft_attach(&spec, &error));
  puts(error.message);
  // CHECK-NEXT: reentrant advice is not waited for, so it can have no `instead` or `release`
}
