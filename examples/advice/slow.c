// A loadable aspect that reports calls which take too long: WEFT='slow:shop::*,over=2ms'
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <weft/weft.h>

static uint64_t limit = 1000000;
static atomic_ulong slow_calls;

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static void before(weft_call *call, void *data) {
  (void)data;
  *weft_call_state(call) = now();
}

static void after(weft_call *call, void *data) {
  (void)data;
  if (now() - *weft_call_state(call) <= limit)
    return;
  ++slow_calls;
  fprintf(stderr, "slow: %s\n", weft_function_name(weft_call_function(call)));
}

static void report(void *data) {
  (void)data;
  fprintf(stderr, "slow: %lu in all\n", slow_calls);
}

bool weft_aspect_init(weft_aspect *aspect, weft_error *error) {
  static const char *const keys[] = {"over", NULL};
  if (!weft_aspect_allow(aspect, keys, error) ||
      !weft_option_duration(weft_aspect_option(aspect, "over"), &limit, error))
    return false;
  aspect->shutdown = report;
  // No binary is known yet, so the pointcut cannot match until later.
  const weft_advice_spec spec = {.pointcut = *aspect->pointcut ? aspect->pointcut : "all",
                                 .before = before,
                                 .after = after,
                                 .flags = WEFT_KEEPS_STATE | WEFT_REPORT_UNMATCHED};
  return weft_attach(&spec, error) != NULL;
}
