// An aspect that should change nothing: `instead` advice that proceeds, or `before` and `after`
// advice where a function cannot take that. It says at exit how many calls it saw.
#include <weft/weft.h>

#include <stdio.h>

static unsigned long calls;

// Advice may use any register that a call does not keep.
static void spoil_registers(void) {
#if defined(__x86_64__)
  __asm__ volatile(
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n pcmpeqd %%xmm\\n, %%xmm\\n\n.endr\n"
      ".irp r,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11\n mov $-1, %%\\r\n.endr" ::
          : "memory");
  if (__builtin_cpu_supports("avx"))
    __asm__ volatile("vzeroall");
#elif defined(__aarch64__)
  __asm__ volatile(
      ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23\n movi v\\n\\().16b, 255\n.endr\n"
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n mov x\\n, -1\n.endr" ::
          : "memory");
#endif
}

// The compiler must not assume anything of the registers across this call.
static void (*volatile spoil)(void) = spoil_registers;

static void enter(weft_call *call, void *data) {
  ++calls;
  spoil();
}

static void leave(weft_call *call, void *data) { spoil(); }

static void pass(weft_call *call, void *data) {
  enter(call, data);
  weft_proceed(call);
  leave(call, data);
}

static weft_verdict vet(const weft_function *function, void *wants_proceed, weft_error *error) {
  const bool can_proceed = (weft_function_traits(function) & WEFT_CAN_PROCEED) != 0;
  return can_proceed == (wants_proceed != NULL) ? WEFT_ACCEPT : WEFT_PASS_OVER;
}

static void report(void *data) { fprintf(stderr, "advised %lu\n", calls); }

bool weft_aspect_init(weft_aspect *aspect, weft_error *error) {
  const weft_advice_spec instead = {.pointcut = "all",
                                    .instead = pass,
                                    .data = &calls,
                                    .flags = WEFT_ALLOW_UNMATCHED,
                                    .vet = vet};
  const weft_advice_spec around = {.pointcut = "all",
                                   .before = enter,
                                   .after = leave,
                                   .flags = WEFT_ALLOW_UNMATCHED,
                                   .vet = vet};
  aspect->shutdown = report;
  return weft_attach(&instead, error) && weft_attach(&around, error);
}
