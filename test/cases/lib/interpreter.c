// Companion library: reports errors by long jump, with both ends of the jump inside it.
#include <setjmp.h>
#include <stddef.h>

static jmp_buf *handler;

void interpreter_fail(void) { longjmp(*handler, 1); }

// Calls `step` with `bytes` more of the stack in use.
__attribute__((noinline)) static void call_below(void (*step)(void), size_t bytes) {
  volatile char *room = __builtin_alloca(bytes + 1);
  *room = 0;
  step();
  *room = 1;
}

int interpreter_try(void (*step)(void), size_t step_bytes, void (*recover)(void),
                    size_t recover_bytes) {
  jmp_buf here;
  jmp_buf *outer = handler;
  handler = &here;
  if (setjmp(here) == 0) {
    call_below(step, step_bytes);
    handler = outer;
    return 0;
  }
  handler = outer;
  if (recover)
    call_below(recover, recover_bytes);
  return 1;
}
