// Hooks that do nothing, for Weft and for -finstrument-functions. They are in a file of their own,
// so that neither kind can be inlined.
#include <stddef.h>

#ifdef FOR_WEFT
#include <weft/weft.h>

static void before(weft_call *call, void *data) { (void)call, (void)data; }
static void after(weft_call *call, void *data) { (void)call, (void)data; }

void attach_empty_advice(void) {
  weft_error error;
  if (!weft_attach(&(weft_advice_spec){.pointcut = "walk,mix", .before = before, .after = after},
                   &error))
    weft_die(&error);
}
#else
#define UNHOOKED __attribute__((no_instrument_function))

UNHOOKED void __cyg_profile_func_enter(void *function, void *caller) {
  (void)function, (void)caller;
}
UNHOOKED void __cyg_profile_func_exit(void *function, void *caller) {
  (void)function, (void)caller;
}
#endif
