// Advice and `under` across long jumps, seen or not, and across fibers; and the rest of the C API.
// RUN: %clang -O1 -DUNWOVEN -c %s -o %t.o
// RUN: %weft_cc -O1 -I%S/Inputs %s %t.o -o %t && %t
#include <setjmp.h>

void guard(void (*run)(void));
void escape(void);

#ifdef UNWOVEN
static jmp_buf hidden;

void guard(void (*run)(void)) {
  if (!setjmp(hidden))
    run();
}

void escape(void) { longjmp(hidden, 1); }
#else
#include "expect.h"

#include <ucontext.h>
#include <weft/weft.h>

struct account {
  long balance;
};

static jmp_buf seen;
static ucontext_t scheduler, fibers[2];
static int current, hits, releases;
static void (*in_handler)(void), (*in_advice)(void);

static void leaf(void) {}
static void handler(void) { leaf(), in_handler(), leaf(); }
static long deposit(struct account *account, long amount) { return account->balance += amount; }

static void nothing(void) {}
static void jump(void) { longjmp(seen, 1); }
static void yield(void) { swapcontext(&fibers[current], &scheduler); }
static void resume(int fiber) { swapcontext(&scheduler, &fibers[current = fiber]); }
static void resume_first(void) { resume(0); }

static void start(int fiber, void (*run)(void)) {
  static char stacks[2][1 << 16];
  getcontext(&fibers[fiber]);
  fibers[fiber].uc_stack = (stack_t){.ss_sp = stacks[fiber], .ss_size = sizeof stacks[fiber]};
  fibers[fiber].uc_link = &scheduler;
  makecontext(&fibers[fiber], run, 0);
}

static void hit(weft_call *call, void *data) {
  (void)call, (void)data;
  ++hits;
  in_advice();
}

static void release(void *data) { (void)data, ++releases; }

static weft_advice *count_leaves(const char *under) {
  hits = releases = 0;
  in_advice = nothing;
  return weft_attach(
      &(weft_advice_spec){.pointcut = "leaf", .before = hit, .under = under, .release = release},
      NULL);
}

static void under_ends_with_a_jump(void) {
  weft_advice *advice = count_leaves("handler");
  in_handler = jump;
  if (!setjmp(seen))
    handler();
  leaf();
  EXPECT(hits == 1);
  in_handler = escape;
  guard(handler);
  leaf();
  EXPECT(hits == 2);
  weft_detach(advice);
}

static void advice_survives_its_own_jump(void) {
  weft_advice *advice = count_leaves(NULL);
  in_advice = jump;
  if (!setjmp(seen))
    leaf();
  in_advice = escape;
  guard(leaf);
  in_advice = nothing;
  leaf();
  weft_detach(advice);
  EXPECT(hits == 3 && releases == 1);
}

static void under_belongs_to_its_fiber(void) {
  weft_advice *advice = count_leaves("handler");
  in_handler = yield;
  start(0, handler), start(1, leaf);
  resume(0), leaf(), resume(1);
  EXPECT(hits == 1);
  start(1, handler);
  resume(1), resume(0), resume(1), leaf();
  EXPECT(hits == 4);

  // A fiber is under the calls of the thread's own stack.
  in_handler = resume_first;
  start(0, leaf);
  handler(), leaf();
  EXPECT(hits == 7);
  weft_detach(advice);
}

static void advice_may_yield(void) {
  weft_advice *advice = count_leaves(NULL);
  in_advice = yield;
  start(0, leaf), start(1, leaf);
  resume(0), resume(1), resume(0);
  weft_advice *other = weft_attach(&(weft_advice_spec){.pointcut = "deposit", .after = hit}, NULL);
  weft_detach(advice);
  EXPECT(hits == 2 && releases == 0);
  resume(1);
  weft_detach(other);
  EXPECT(releases == 1);
}

static void refuse_overdraft(weft_call *call, void *data) {
  const long *amount = weft_call_argument(call, 1, data, NULL);
  weft_error error;
  EXPECT(!weft_call_argument(call, 0, data, &error) && strstr(error.message, "account *"));
  EXPECT(!weft_call_set_result(call, "", 1, &error) && strstr(error.message, "takes 8"));
  if (*amount < 0)
    EXPECT(weft_call_set_signed(call, -1, NULL));
}

static void objects_are_first_parameters(void) {
  struct account guarded = {0}, other = {0};
  const weft_type *type = weft_type_named("int64_t", 7, sizeof(int64_t), NULL);
  weft_advice *advice = weft_attach(&(weft_advice_spec){.pointcut = "all",
                                                        .before = refuse_overdraft,
                                                        .data = (void *)type,
                                                        .object = &guarded,
                                                        .object_size = sizeof guarded},
                                    NULL);
  EXPECT(deposit(&guarded, -5) == -1 && deposit(&guarded, 5) == 5 && deposit(&other, -5) == -5);
  weft_detach(advice);
}

int main(void) {
  under_ends_with_a_jump();
  advice_survives_its_own_jump();
  under_belongs_to_its_fiber();
  advice_may_yield();
  objects_are_first_parameters();
}
#endif
